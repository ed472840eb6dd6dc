import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  indexKeptFor,
  whenWritten,
  withLookup,
  type TimestampIndex,
} from '../../../lib/monitor/clocks/timestamp-index';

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
    const lookUp = (into: TimestampIndex, asked: number) => {
      const offset = times.findIndex((time) => time >= asked);
      return withLookup(into, {
        asked,
        offset: offset < 0 ? times.length : offset,
        time: times[offset] ?? null,
      });
    };
    const index = lookups.reduce(lookUp, []);
    return { times, index, lookUp, wanted: wanted.map((offset) => offset % times.length) };
  });

test("the bounds hold every record's timestamp", () => {
  fc.assert(
    fc.property(probed, fc.boolean(), ({ times, index }, gaps) => {
      times.forEach((time, offset) => {
        const { from, until } = whenWritten(index, offset, gaps);
        expect([(from ?? -Infinity) <= time, time <= (until ?? Infinity)]).toEqual([true, true]);
      });
    }),
    { seed: 3 },
  );
});

test('a copy says the same of the offsets that it was kept for, and what it learns stays its own', () => {
  fc.assert(
    fc.property(probed, fc.nat(700), ({ index, wanted, lookUp }, asked) => {
      const answers = (of: TimestampIndex) => wanted.map((offset) => whenWritten(of, offset, false));
      const [before, copy] = [answers(index), indexKeptFor(index, wanted)];
      expect(answers(copy)).toEqual(before);
      lookUp(copy, asked);
      expect(answers(index)).toEqual(before);
    }),
    { seed: 4 },
  );
});

test('an offset lies between the record before it and the time asked after it', () => {
  const index = withLookup(withLookup([], { asked: 900, offset: 70, time: 950 }), {
    asked: 100,
    offset: 10,
    time: 120,
  });
  expect([5, 10, 40, 80].map((offset) => whenWritten(index, offset, false))).toEqual([
    { from: null, until: 100 },
    { from: 120, until: 120 },
    { from: 120, until: 900 },
    { from: 950, until: null },
  ]);
  // After compaction, the first record from offset 40 on may be the one at 70.
  expect(whenWritten(index, 40, true)).toEqual({ from: 120, until: 950 });
});
