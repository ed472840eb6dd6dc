import fc from 'fast-check';
import { createLoader } from 'nuqs';
import { describe, expect, test } from 'vitest';
import { paramsOf, RESET_PARAMS } from '@/components/reset/form';
import { fileOf } from '@/components/reset/plan-file';
import { requestOf } from '@/components/reset/request';
import { readOffset, readPartitions, readWholeNumber } from '@/components/reset/typed-values';
import { readQuestion, QUESTION_PARAMS } from '@/components/what-if/question';
import type { Change, Check } from '@/lib/resets/plan/plan';
import { planRequestSchema } from '@/lib/resets/plan/request';
import { MAX_OFFSET } from '@/lib/model/values';
import { parseInstant, readTime } from '@/lib/text/instant';
import { queryString } from '@/lib/text/links';
import { formatCount } from '@/lib/text/words';

const seeded = { seed: 4, numRuns: 300 };
const read = (query: string, groupTopics: string[] = []) =>
  requestOf(createLoader(RESET_PARAMS)(query), groupTopics);

describe('typed numbers', () => {
  test('any offset reads back as the page prints it', () => {
    fc.assert(
      fc.property(fc.bigInt(0n, MAX_OFFSET), (offset) => readOffset(formatCount(offset)).value === offset),
      seeded,
    );
  });

  test.each(['1500', ' 1,500 ', '1 500', '1\u202f500', '1_500', "1'500", '+01500'])(
    '"%s" is 1500',
    (typed) => {
      expect(readOffset(typed)).toEqual({ value: 1500n });
    },
  );

  test.each([
    ...['1,5', '1 5', '1,50', '1,5000', '1234,567', '0,500', '1,500,', '1,,500', '1,500 000'].map((typed) => [
      typed,
      'not grouped in thousands',
    ]),
    ...['1.234', '1.2E+15', '0x10', '12k', ',5', '--1'].map((typed) => [typed, 'not a whole number']),
    ['', 'Expected a whole number'],
    ['-1', '0 or more'],
    ['9223372036854775808', 'larger than Kafka allows'],
  ])('"%s" is no offset', (typed, cause) => {
    expect(readOffset(typed).problem).toContain(cause);
  });

  test('the records of a what-if are read alike', () => {
    const ask = (records: string) =>
      readQuestion(createLoader(QUESTION_PARAMS)({ scenario: 'partition-added', group: 'g', records }));
    expect(ask('2,500').question?.records).toBe(2500);
    expect(ask('2.000')).toEqual({ errors: { records: expect.stringContaining('not a whole number') } });
  });

  test('a shift has a sign', () => {
    expect([' +1 ', '-1,000', '−5'].map((typed) => readWholeNumber(typed).value)).toEqual([1n, -1000n, -5n]);
  });

  test('partitions are lists and ranges', () => {
    expect(readPartitions('0, 2 5-7,2,').value).toEqual([0, 2, 5, 6, 7]);
    expect(readPartitions('1,024').problem).toContain('separates two partitions');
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
    ['1000000000', 'Asia/Tokyo', '2001-09-09T01:46:40.000Z'],
    ['2026-12-28 9:05', 'Europe/Berlin', '2026-12-28T08:05:00.000Z'],
    ['2026/3/4  9:05:07.123456 gmt', 'Asia/Tokyo', '2026-03-04T09:05:07.123Z'],
    ['2026-03-04T09-0330', 'Asia/Tokyo', '2026-03-04T12:30:00.000Z'],
    ['2026-03-04T09:00-00:30', 'UTC', '2026-03-04T09:30:00.000Z'],
    ['2026-03-04T24:00', 'UTC', '2026-03-05T00:00:00.000Z'],
    ['2026-10-25T02:30+02:00[Europe/Berlin]', 'UTC', '2026-10-25T00:30:00.000Z'],
    ['2026-03-04T09:00[Europe/Berlin]', 'Asia/Tokyo', '2026-03-04T08:00:00.000Z'],
  ])('%s in %s', (typed, zone, instant) => {
    expect(readTime(typed, zone)).toEqual({ value: Date.parse(instant) });
  });

  test.each([
    ['04/03/2026 09:12', 'UTC', 'Write the time as'],
    ['20260304', 'UTC', 'epoch seconds or milliseconds'],
    ['2026-03-04 9', 'UTC', 'Write the time as'],
    ['2026-03-04 9:5', 'UTC', 'Write the time as'],
    ['2026-03-04 9:05 PM', 'UTC', 'Write the time as'],
    ['2026-03-04-09:00', 'UTC', 'Write the time as'],
    ['2026-03-04 09:00+25:00', 'UTC', 'Write the time as'],
    ['2026-03-04 25:00', 'UTC', 'no such date or time'],
    ['2026-02-30', 'UTC', 'no such date'],
    ['2026-03-04', 'Mars/Olympus', 'no time zone'],
    ['2026-03-29 02:30', 'Europe/Berlin', 'never showed 02:30'],
    ['2026-10-25 02:30', 'Europe/Berlin', 'Add +02:00 or +01:00'],
  ])('%s in %s is refused', (typed, zone, problem) => {
    expect(readTime(typed, zone).problem).toContain(problem);
  });
});

test('the page and the command read any instant, in any offset from UTC, as Date does', () => {
  const offset = fc.constantFrom('', 'Z', '+01:00', '-03:30', '+12:45');
  fc.assert(
    fc.property(fc.integer({ min: 1e9, max: 4e12 }), offset, (ms, zone) => {
      const clock = new Date(ms).toISOString().slice(0, -1);
      const expected = Date.parse(clock + (zone || 'Z'));
      for (const typed of [clock + zone, `${clock.replace(/T0?/, ' ')} ${zone.replace(':', '')}`]) {
        expect([readTime(typed, 'UTC').value, parseInstant(typed)]).toEqual([expected, expected]);
      }
    }),
    seeded,
  );
});

describe('the file of a plan', () => {
  const changes = [
    { topic: 'orders', partition: 0, to: 5n, requested: null, toMetadata: 'm' },
    { topic: 'orders', partition: 1, to: 100n, requested: 900n, toMetadata: 'of offset 100' },
  ] as Change[];

  test('holds what was asked for, not where the log ended then', () => {
    expect(fileOf({ group: 'g', changes, checks: [] })).toBe(
      'g,orders,0,5\noffsetscope-metadata:g:m,orders,0,5\ng,orders,1,900\n',
    );
  });

  test('is not rebuilt without the partitions that could not be read', () => {
    const checks = [{ code: 'partition-unreadable' } as Check];
    expect(() => fileOf({ group: 'g', changes, checks })).toThrow('does not hold all');
  });
});

describe('the address', () => {
  test('keeps a time that the API was given in epoch seconds', () => {
    const asked = planRequestSchema.parse({ group: 'g', to: { mode: 'datetime', time: 1_000_000_000 } });
    expect(read(queryString(paramsOf(asked, 'p1'))).request?.to).toMatchObject({
      time: '2001-09-09T01:46:40.000Z',
    });
  });

  test.each([
    ['?group=g&mode=lastest', 'mode “lastest”'],
    ['?group=g&mode=constructor', 'mode “constructor”'],
    ['?group=g&only=out_of_range', 'only “out_of_range”'],
    ['?group=g&topic=orders:first', '“first” is not a partition'],
    ['?group=g&mode=delete-offsets', 'Choose the topics'],
    ['?group=g&mode=offset&value=1,5', '“1,5” is not grouped in thousands'],
    ['?group=g&mode=shift&value=-1,5', '“-1,5” is not grouped in thousands'],
    ['?group=g&mode=duration&value=1,5h', 'has a unit'],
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
        expect(planRequestSchema.parse(read(queryString(paramsOf(asked, 'p1'))).request)).toEqual(asked);
      }),
      seeded,
    );
  });
});
