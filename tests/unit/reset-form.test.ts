import fc from 'fast-check';
import { createLoader } from 'nuqs';
import { describe, expect, test } from 'vitest';
import { paramsOf, RESET_PARAMS } from '@/components/reset/form';
import { requestOf } from '@/components/reset/request';
import { readOffset, readPartitions, readTime, readWholeNumber } from '@/components/reset/typed-values';
import { planRequestSchema } from '@/lib/resets/plan/request';
import { MAX_OFFSET } from '@/lib/model/values';
import { queryString } from '@/lib/text/links';
import { formatCount } from '@/lib/text/words';

const seeded = { seed: 4, numRuns: 300 };
const read = (query: string, groupTopics: string[] = []) =>
  requestOf(createLoader(RESET_PARAMS)(query), groupTopics);

describe('typed numbers', () => {
  test('any offset reads back as the page prints it', () => {
    fc.assert(
      fc.property(fc.bigInt(0n, MAX_OFFSET), (offset) => readOffset(formatCount(offset)) === offset),
      seeded,
    );
  });

  test.each(['', '-1', '1.234', '1.2E+15', '0x10', '12k', '9223372036854775808'])(
    '"%s" is no offset',
    (typed) => {
      expect(readOffset(typed)).toBeNull();
    },
  );

  test('a shift has a sign', () => {
    expect([' +1 ', '-1,000', '−5'].map(readWholeNumber)).toEqual([1n, -1000n, -5n]);
  });

  test('partitions are lists and ranges', () => {
    expect(readPartitions('0, 2 5-7,2,').value).toEqual([0, 2, 5, 6, 7]);
    expect(readPartitions('3-1').problem).toContain('“3-1”');
    expect(readPartitions('0-999999999').problem).toContain('100,000');
  });
});

describe('typed times', () => {
  test.each([
    ['2026-03-04 09:12', 'UTC', '2026-03-04T09:12:00.000Z'],
    ['2026-03-04 09:12', 'Asia/Tokyo', '2026-03-04T00:12:00.000Z'],
    ['2026-03-04', 'Asia/Tokyo', '2026-03-03T15:00:00.000Z'],
    ['2026-03-04 09:12:00 UTC', 'Asia/Tokyo', '2026-03-04T09:12:00.000Z'],
    ['2026-03-04t09:12:00z', 'Asia/Tokyo', '2026-03-04T09:12:00.000Z'],
    ['2026-03-04 09:12:01,250', 'UTC', '2026-03-04T09:12:01.250Z'],
    ['2026-10-25 02:30+01:00', 'Europe/Berlin', '2026-10-25T01:30:00.000Z'],
    ['1000000000000', 'Asia/Tokyo', '2001-09-09T01:46:40.000Z'],
  ])('%s in %s', (typed, zone, instant) => {
    expect(readTime(typed, zone)).toEqual({ value: Date.parse(instant) });
  });

  test.each([
    ['04/03/2026 09:12', 'UTC', 'Write the time as'],
    ['1000000000', 'UTC', 'epoch milliseconds'],
    ['2026-02-30', 'UTC', 'no such date'],
    ['2026-03-04', 'Mars/Olympus', 'no time zone'],
    ['2026-03-29 02:30', 'Europe/Berlin', 'never showed 02:30'],
    ['2026-10-25 02:30', 'Europe/Berlin', 'Add +02:00 or +01:00'],
  ])('%s in %s is refused', (typed, zone, problem) => {
    expect(readTime(typed, zone).problem).toContain(problem);
  });
});

describe('the address', () => {
  test.each([
    ['?group=g&mode=lastest', 'mode “lastest”'],
    ['?group=g&mode=constructor', 'mode “constructor”'],
    ['?group=g&only=out_of_range', 'only “out_of_range”'],
    ['?group=g&topic=orders:first', '“first” is not a partition'],
    ['?group=g&mode=delete-offsets', 'Choose the topics'],
    ['?group=g&mode=duration&value=90', 'has a unit'],
  ])('%s is explained, not widened or replaced', (query, problem) => {
    expect(read(query)).toEqual({ request: null, problem: expect.stringContaining(problem) });
  });

  test('seeding without a topic covers the topics of the group, not only its commits', () => {
    expect(read('?group=g&only=uncommitted', ['orders']).request).toMatchObject({
      topics: [{ topic: 'orders' }],
      allTopics: false,
    });
  });

  test('“Preview again” asks for the same plan', () => {
    const topic = fc.stringMatching(/^[\w.-]{1,12}$/);
    const id = fc.string({ unit: 'grapheme', minLength: 1 });
    const offset = fc.bigInt(0n, MAX_OFFSET).map(String);
    const partitions = fc.uniqueArray(fc.nat(5000), { minLength: 1 });
    const time = fc.integer({ min: 0, max: 4e12 }).map((ms) => new Date(ms).toISOString());
    const request = fc.record({
      group: id,
      topics: fc.array(fc.record({ topic, partitions }, { requiredKeys: ['topic'] }), { minLength: 1 }),
      onlyOutOfRange: fc.boolean(),
      onlyUncommitted: fc.boolean(),
      createGroup: fc.boolean(),
      overrides: fc.array(fc.record({ topic, partition: fc.nat(5000), offset }), { maxLength: 1 }),
      to: fc.oneof(
        fc.record({ mode: fc.constantFrom('earliest', 'latest', 'current') }),
        fc.record({ mode: fc.constant('offset'), offset }),
        fc.record({ mode: fc.constant('shift'), by: fc.integer() }),
        fc.record({ mode: fc.constantFrom('datetime', 'history'), time }),
        fc.record({
          mode: fc.constant('group'),
          group: id,
          cluster: topic,
          topicPrefix: topic,
          rename: fc.constant(true),
        }),
      ),
    });
    fc.assert(
      fc.property(request, (input) => {
        const asked = planRequestSchema.parse(input);
        expect(planRequestSchema.parse(read(queryString(paramsOf(asked))).request)).toEqual(asked);
      }),
      seeded,
    );
  });
});
