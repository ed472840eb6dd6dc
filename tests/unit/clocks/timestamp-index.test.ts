import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Marks } from '../../../lib/monitor/clocks/timestamp-index';

/** A log whose timestamps rise, with lookups answered as a broker does. */
const probed = fc
  .record({
    steps: fc.array(fc.nat(20), { minLength: 1, maxLength: 60 }),
    lookups: fc.array(fc.nat(700), { maxLength: 50 }),
    wanted: fc.array(fc.nat(), { minLength: 1, maxLength: 4 }),
  })
  .map(({ steps, lookups, wanted }) => {
    let now = 1;
    const times = steps.map((step) => (now += step));
    const marks = new Marks();
    const lookUp = (into: Marks, asked: number) => {
      const offset = times.findIndex((time) => time >= asked);
      into.add({ asked, offset: offset < 0 ? times.length : offset, time: times[offset] ?? null });
    };
    for (const asked of lookups) lookUp(marks, asked);
    return { times, marks, lookUp, wanted: wanted.map((offset) => offset % times.length) };
  });

test("the bounds hold every record's timestamp", () => {
  fc.assert(
    fc.property(probed, fc.boolean(), ({ times, marks }, gaps) => {
      times.forEach((time, offset) => {
        const { from, until } = marks.bracket(offset, gaps);
        expect([(from ?? -Infinity) <= time, time <= (until ?? Infinity)]).toEqual([true, true]);
      });
    }),
    { seed: 3 },
  );
});

test('a copy says the same of the offsets that it was kept for, and what it learns stays its own', () => {
  fc.assert(
    fc.property(probed, fc.nat(700), ({ marks, wanted, lookUp }, asked) => {
      const answers = (of: Marks) => wanted.map((offset) => of.bracket(offset, false));
      const [before, copy] = [answers(marks), marks.keptFor(wanted)];
      expect(answers(copy)).toEqual(before);
      lookUp(copy, asked);
      expect(answers(marks)).toEqual(before);
    }),
    { seed: 4 },
  );
});

test('an offset lies between the record before it and the time asked after it', () => {
  const marks = new Marks();
  marks.add({ asked: 900, offset: 70, time: 950 });
  marks.add({ asked: 100, offset: 10, time: 120 });
  expect([5, 10, 40, 80].map((offset) => marks.bracket(offset, false))).toEqual([
    { from: null, until: 100 },
    { from: 120, until: 120 },
    { from: 120, until: 900 },
    { from: 950, until: null },
  ]);
  // After compaction, the first record from offset 40 on may be the one at 70.
  expect(marks.bracket(40, true)).toEqual({ from: 120, until: 950 });
});
