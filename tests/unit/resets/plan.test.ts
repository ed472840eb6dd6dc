import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UNDECLARED } from '@/lib/model/profile';
import type { GroupState } from '@/lib/model/snapshot';
import { rhythmOf } from '@/lib/resets/guards/running';
import { scopeOf } from '@/lib/resets/modes/scope';
import { clamped, resolveTargets } from '@/lib/resets/modes/targets';
import { distances, effectOf } from '@/lib/resets/plan/changes';
import { movesText } from '@/lib/resets/plan/checks';
import type { PlanIn, Proposal, Write } from '@/lib/resets/plan/plan';
import { KAFKA_TRAITS, readingOf } from '@/lib/resets/plan/reading';
import { planRequestSchema } from '@/lib/resets/plan/request';
import { lookAgain } from '@/lib/resets/plan/second-look';
import { defaultSkipBound } from '@/lib/resets/plan/skip-bound';
import type { Totals } from '@/lib/resets/plan/view';
import { intendedWrite, outcomeOf, readBack, withAnswers, type Answer } from '@/lib/resets/plan/write';
import { expiryCheck, habitChecks } from '@/lib/sources/consumer-groups/resets/guards';
import { isoTime } from '@/lib/text/time';
import { aGroup, aMember, aSnapshot, aTopic } from '@/tests/support/snapshots';

const HOUR = 3_600_000;
const NOW = Date.UTC(2026, 2, 4, 9);
const NO_PAST = { empty: null, loneCommitAt: null };

function reading(
  commit: number | null,
  group: Partial<GroupState> = {},
  topic = aTopic('orders', [[0, 100]]),
) {
  return readingOf(aSnapshot([topic], [aGroup('g', { orders: [commit] }, group)]), 'g', NOW);
}

function resolve(now: ReturnType<typeof reading>, offset: number, topic = 'orders') {
  const request = planRequestSchema.parse({
    group: 'g',
    topics: [{ topic }],
    to: { mode: 'offset', offset },
  });
  return resolveTargets(request, scopeOf(request, now).partitions, now, (_, bounds) =>
    clamped(BigInt(offset), bounds, { basis: 'fixed' }),
  );
}

function intent(from: number | null, offset: number) {
  const effect = effectOf(resolve(reading(from), offset).changes, reading(from));
  return intendedWrite({ kind: 'reset' } as Proposal, effect, NOW);
}

const answered = (write: Write, answer: Answer) =>
  withAnswers(write, new Map([['orders-0', answer]]), reading(null));
const LIVE = { members: [aMember('m')] };

test('skips and replays count the retained offsets between the commits', () => {
  const offset = fc.integer({ min: 0, max: 30 });
  fc.assert(
    fc.property(fc.option(offset), fc.tuple(offset, offset, offset), (from, three) => {
      const [start, to, end] = three.sort((a, b) => a - b);
      const retained = Array.from({ length: end - start }, (_, index) => start + index);
      const count = (is: (record: number) => boolean) => BigInt(retained.filter(is).length);
      const log = aTopic('orders', [[start, end]]).partitions[0];
      expect(distances(from === null ? null : BigInt(from), BigInt(to), log)).toMatchObject({
        skips: count((record) => record >= (from ?? 0) && record < to),
        replays: count((record) => record < (from ?? 0) && record >= to),
        reads: count((record) => record >= to),
      });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a partition without a leader gets no target, and blocks the plan', () => {
  const topic = aTopic('orders', [[0, 100], { problem: { code: 'no-leader', message: 'No leader.' } }]);
  const { changes, remarks } = resolve(reading(5, {}, topic), 100);
  expect(changes).toMatchObject([{ partition: 0, to: 100n }]);
  expect(remarks).toMatchObject([{ code: 'partition-unreadable', status: 'failed' }]);
});

test('an empty log is explained', () => {
  const { changes } = resolve(reading(50, {}, aTopic('orders', [[50, 50]])), 50);
  expect(changes[0]!.notes.map(({ code }) => code)).toContain('empty-log');
});

test('a plan takes 100,000 partitions and no more', () => {
  const sized = (count: number) => reading(5, {}, aTopic('orders', Array(count).fill([0, 100])));
  expect(resolve(sized(100_000), 100).changes).toHaveLength(100_000);
  expect(() => resolve(sized(100_001), 100)).toThrow('at most 100,000 partitions');
});

describe('a write from 50 to 80', () => {
  const [silence, success] = [
    { result: 'unknown', error: null },
    { result: 'written', error: null },
  ] as const;
  test.each([
    ['no answer', 80, 'applied', silence, 'written'],
    ['no answer', 50, 'unsettled', silence, 'unknown'],
    ['no answer', 60, 'unsettled', silence, 'unknown'],
    ['success', 50, 'partial', success, 'written'],
    ['a refusal', 80, 'refused', { result: 'not-written', error: 'No.' } as const, 'not-written'],
  ])('with %s and then %d is %s', (_, now, outcome, answer, result) => {
    const write = readBack(answered(intent(50, 80), answer), reading(now), []);
    expect([outcomeOf(write), write.changes[0]]).toMatchObject([outcome, { result, readBack: BigInt(now) }]);
  });

  test('says what was last seen, and is settled when it arrives late', () => {
    const write = readBack(intent(50, 80), reading(50), []);
    expect(write.checks[0]?.detail).toContain(
      'At 2026-03-04 09:00:00 UTC, Kafka held 50 on orders-0, as before',
    );
    expect(outcomeOf(readBack(write, reading(80), []))).toBe('applied');
  });

  test('is not credited with what a consumer or a later plan may have done', () => {
    const whileRunning = readBack(intent(50, 80), reading(60, LIVE), []);
    expect(outcomeOf(readBack(whileRunning, reading(80), []))).toBe('unsettled');
    expect(outcomeOf(readBack(intent(50, 80), reading(80), intent(50, 80).changes))).toBe('unsettled');
    expect(outcomeOf(readBack(intent(50, 50), reading(50), []))).toBe('unsettled');
    // No consumer reads backwards.
    expect(outcomeOf(readBack(intent(50, 10), reading(10, LIVE), []))).toBe('applied');
  });
});

test.each([
  ['one commit', [0], null],
  ['two', [0, 5], null],
  ['every 5 s', [0, 5, 10, 15], 27],
  ['every 10 minutes', [0, 600, 1200], 2402],
  ['in pairs each minute', [0, 1, 60, 61, 120], 240],
  ['by hand, with one long pause', [0, 3, 400], 408],
])('commits with no members: %s', (_, seconds, lapsesAt) => {
  expect(rhythmOf(seconds.map((at) => at * 1000))?.lapsesAt ?? null).toBe(lapsesAt && lapsesAt * 1000);
});

test.each([
  ['twice the rate until the deadline', 500n, 10, null, 18_500n],
  ['100 on a quiet topic', 500n, 0, null, 600n],
  ['none past the size that has to be acknowledged', 500n, 10, 10_000, 10_000n],
  ['all of it when the size is acknowledged anyway', 10_001n, 10, 10_000, 28_001n],
  ['none for a target that stands', 500n, null, null, 500n],
])('an armed plan has room for new records: %s', (_, skips, writeRate, acknowledgeSkipsAbove, bound) => {
  expect(
    defaultSkipBound({ previewedTotals: { skips } as Totals, writeRate, acknowledgeSkipsAbove }, 900_000),
  ).toBe(bound);
});

test.each([
  [50, 80, 80, false, 'intact'],
  [50, 80, 55, false, 'overwritten'],
  [50, 80, 90, true, 'consuming'],
  [50, 10, 50, false, 'overwritten'],
  [50, 10, 50, true, 'consuming'],
  [50, 10, 30, false, 'consuming'],
  [50, 10, null, false, 'overwritten'],
])('a reset from %d to %d, then at %s, members %s: %s', (from, to, now, live, status) => {
  const write = readBack(intent(from, to), reading(to), []);
  const plan = { write, finishedAt: isoTime(NOW), secondLook: { at: isoTime(NOW) } } as PlanIn<'applied'>;
  expect(lookAgain(plan, reading(now, live ? LIVE : {})).status).toBe(status);
});

test.each([
  ['a classic group, Empty for 6 d 23 h', {}, 167, 'warning'],
  ['a classic group, Empty for an hour', {}, 1, 'passed'],
  ['a classic group with no history', {}, null, 'warning'],
  ['a group that never had members', { protocolType: '' }, 167, 'passed'],
  ['a KIP-848 group', { type: 'consumer' as const }, 167, 'passed'],
])('offset expiry of %s', (_, group, hours, status) => {
  const empty =
    hours === null ? null : { since: NOW - hours * HOUR, notBefore: NOW - hours * HOUR, hasGaps: false };
  expect(expiryCheck(reading(5, group), UNDECLARED, { ...NO_PAST, empty }).status).toBe(status);
});

test('a group declared as Flink is warned that checkpoints decide', () => {
  expect(habitChecks({ ...UNDECLARED, client: 'flink' }, NO_PAST)).toMatchObject([
    { code: 'checkpoints-decide' },
  ]);
  expect(habitChecks({ ...UNDECLARED, client: 'java' }, NO_PAST)).toEqual([]);
});

test('an exact expiry takes the place of the bound from history', () => {
  const past = { ...NO_PAST, empty: { since: NOW, notBefore: null, hasGaps: false } };
  const check = (expiresAt: number | null) =>
    expiryCheck(reading(5, { type: 'classic', protocolType: 'consumer' }), UNDECLARED, {
      ...past,
      expiresAt,
    });
  expect(check(null)).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('may be much sooner'),
  });
  expect(check(NOW + 100 * HOUR).status).toBe('passed');
  expect(check(NOW + 2 * HOUR)).toMatchObject({
    status: 'warning',
    detail: expect.stringMatching(/is at 2026-03-04 11:00\S* UTC\./),
  });
});

test("a journal's tag is named as it is, with no partition number", () => {
  const snapshot = aSnapshot([aTopic('cargo-2', [[0, 100]])], [aGroup('g', { 'cargo-2': [5] })]);
  const now = readingOf(snapshot, 'g', NOW, { ...KAFKA_TRAITS, hasPartitions: false });
  const { changes, remarks } = resolve(now, 500, 'cargo-2');
  const { checks } = readBack(
    intendedWrite({ kind: 'reset' } as Proposal, effectOf(changes, now), NOW),
    now,
    [],
  );
  expect([remarks[0]?.detail, checks[0]?.detail]).toEqual([
    expect.stringContaining('On cargo-2 the'),
    expect.stringContaining('on cargo-2, '),
  ]);
  expect(movesText([{ name: 'cargo-2-0', from: 1n, to: 2n }], now)).toBe('cargo-2 from 1 to 2');
});
