import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { distances } from '@/lib/resets/plan/changes';
import { unapprovedChanges } from '@/lib/resets/plan/approval';
import { movesText } from '@/lib/resets/plan/checks';
import { expiryCheck, habitChecks } from '@/lib/resets/plan/group-checks';
import type { Plan } from '@/lib/resets/plan/plan';
import { asIntent, settle } from '@/lib/resets/plan/read-back';
import { readingOf } from '@/lib/resets/plan/record';
import { planRequestSchema, type PlanRequestInput } from '@/lib/resets/plan/request';
import { scopeOf } from '@/lib/resets/plan/scope';
import { lookAgain, scheduleSecondLook } from '@/lib/resets/plan/second-look';
import { resolveTargets } from '@/lib/resets/plan/targets';
import { UNDECLARED } from '@/lib/model/profile';
import type { GroupState } from '@/lib/model/snapshot';
import { aGroup, aMember, aSnapshot, aTopic } from '../support/snapshots';

const HOUR = 3_600_000;
const NOW = Date.UTC(2026, 2, 4, 9);
const NO_PAST = { empty: null, observed: null, loneCommitAt: null };

function reading(
  commit: number | null,
  group: Partial<GroupState> = {},
  topic = aTopic('orders', [[0, 100]]),
) {
  return readingOf(aSnapshot([topic], [aGroup('g', { orders: [commit] }, group)]), 'g', NOW);
}

function resolve(now: ReturnType<typeof reading>, to: PlanRequestInput['to']) {
  const request = planRequestSchema.parse({ group: 'g', topics: [{ topic: 'orders' }], to });
  return resolveTargets(request, scopeOf(request, now).partitions, now, new Map());
}

function intent(from: number | null, offset: number) {
  const { changes } = resolve(reading(from), { mode: 'offset', offset });
  return asIntent({ kind: 'reset', changes, checks: [] } as unknown as Plan);
}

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
  const { changes, remarks } = resolve(reading(5, {}, topic), { mode: 'latest' });
  expect(changes).toMatchObject([{ partition: 0, to: 100n }]);
  expect(remarks).toMatchObject([{ code: 'partition-unreadable', status: 'failed' }]);
});

test('an empty log is explained', () => {
  const { changes } = resolve(reading(50, {}, aTopic('orders', [[50, 50]])), { mode: 'earliest' });
  expect(changes[0]!.notes.map(({ code }) => code)).toContain('empty-log');
});

test('a plan takes 100,000 partitions and no more', () => {
  const sized = (count: number) => reading(5, {}, aTopic('orders', Array(count).fill([0, 100])));
  expect(resolve(sized(100_000), { mode: 'latest' }).changes).toHaveLength(100_000);
  expect(() => resolve(sized(100_001), { mode: 'latest' })).toThrow('at most 100,000 partitions');
});

describe('a write from 50 to 80', () => {
  test.each([
    ['no answer', undefined, 80, 'applied', 'written'],
    ['no answer', undefined, 50, 'refused', 'not-written'],
    ['no answer', undefined, 60, 'partial', 'unknown'],
    ['success', null, 50, 'partial', 'written'],
    ['a refusal', { message: 'No.' }, 80, 'refused', 'not-written'],
  ])('with %s (%j) and then %d is %s', (_, answer, now, status, result) => {
    const answers = new Map(answer === undefined ? [] : [['orders-0', answer]]);
    expect(settle(intent(50, 80), answers, reading(now))).toMatchObject({ status, changes: [{ result }] });
  });

  test('that arrives after its read-back is found by the second look', () => {
    const plan = scheduleSecondLook(settle(intent(50, 80), new Map(), reading(50)), NOW);
    expect(lookAgain(plan, reading(80))).toMatchObject({ status: 'applied', canUndo: true, blockers: [] });
  });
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
  const plan = scheduleSecondLook(settle(intent(from, to), new Map(), reading(to)), NOW);
  expect(lookAgain(plan, reading(now, { members: live ? [aMember('m')] : [] })).secondLook?.status).toBe(
    status,
  );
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

test('an approval covers no other target, and no further partition', () => {
  const plan = { ...intent(50, 80), approval: { status: 'approved' } } as Plan;
  const [change] = plan.changes;
  expect(unapprovedChanges(plan, [{ ...change!, from: 60n }])).toEqual([]);
  for (const changes of [[{ ...change!, to: 81n }], [change!, { ...change!, partition: 1, to: null }]]) {
    expect(unapprovedChanges(plan, changes)).toMatchObject([{ code: 'approval-outdated', status: 'failed' }]);
  }
});

test("a journal's tag is named as it is, with no partition number", () => {
  const group = aGroup(
    'g',
    { 'cargo-2': [5] },
    { projection: { source: 'journal' } as GroupState['projection'] },
  );
  const now = readingOf(aSnapshot([aTopic('cargo-2', [[0, 100]])], [group]), 'g', NOW);
  const request = planRequestSchema.parse({
    group: 'g',
    allTopics: true,
    to: { mode: 'offset', offset: 500 },
  });
  const { changes, remarks } = resolveTargets(request, [{ topic: 'cargo-2', partition: 0 }], now, new Map());
  const { blockers } = settle(
    asIntent({ kind: 'reset', changes, checks: [] } as unknown as Plan),
    new Map(),
    now,
  );
  expect([remarks[0]?.detail, blockers[0]?.message]).toEqual([
    expect.stringMatching(/on cargo-2\.$/),
    expect.stringMatching(/on cargo-2\.$/),
  ]);
  expect(movesText([{ name: 'cargo-2-0', from: 1n, to: 2n }], now)).toBe('cargo-2 from 1 to 2');
});
