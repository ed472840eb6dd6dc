import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assess } from '@/lib/monitor/evaluate';
import { openTransactionsOf, type Knowledge } from '@/lib/model/knowledge';
import { LookAlikes } from '@/lib/model/look-alikes';
import type { Profile } from '@/lib/model/profile';
import type { Snapshot } from '@/lib/model/snapshot';
import { aGroup, aMember, aSnapshot, aTopic, knowing } from '../../support/snapshots';

const DAY = 86_400_000;

function findingsOf(snapshot: Snapshot, profile: Partial<Profile> = {}, more: Partial<Knowledge> = {}) {
  return assess(snapshot, { ...knowing(profile), ...more }).findings;
}

const brief = (...args: Parameters<typeof findingsOf>) =>
  findingsOf(...args).map(({ kind, severity, evidence }) => [kind, severity, evidence.records]);

describe('a partition without a commit', () => {
  const grown = aSnapshot(
    [
      aTopic('orders', [
        [0, 10],
        [0, 10],
        [400, 1000],
      ]),
    ],
    [aGroup('g', { orders: [10, 10] })],
  );

  it.each([
    [{ policy: 'latest' }, ['new-partition-skipped', 'warning', 600n]],
    [{ client: 'spring' }, ['new-partition-skipped', 'warning', 600n]],
    [{ policy: 'none' }, ['fails-on-start', 'critical', null]],
    [{ policy: 'earliest' }, ['never-committed', 'info', 600n]],
    [{}, ['never-committed', 'warning', 600n]],
  ] as const)('has one finding under %j', (profile, finding) => {
    expect(brief(grown, profile)).toEqual([finding]);
  });

  it('is not called new before a committed one, nor said to fail for a client without none', () => {
    const gap = aSnapshot(
      [
        aTopic('orders', [
          [0, 10],
          [0, 10],
        ]),
      ],
      [aGroup('g', { orders: [null, 10] })],
    );
    expect(findingsOf(gap, { policy: 'latest' }).map(({ kind }) => kind)).toEqual(['never-committed']);
    expect(findingsOf(gap, { policy: 'none', client: 'kafkajs' }).map(({ kind }) => kind)).toEqual([
      'never-committed',
    ]);
  });

  it("names the client's own error under none", () => {
    expect(findingsOf(grown, { policy: 'none', client: 'librdkafka' })[0]).toMatchObject({
      message: 'g will fail on its next start: it has no commit on orders-2.',
      detail: expect.stringContaining('ERR__AUTO_OFFSET_RESET'),
    });
  });

  it('is a large replay from 100,000 records, while the group has yet to start', () => {
    const fresh = (end: number, members = [aMember('m', { orders: [0] })].slice(1)) =>
      aSnapshot([aTopic('orders', [[5, end]])], [aGroup('g', {}, { members })]);
    const profile = { policy: 'earliest', topics: ['orders'] } satisfies Partial<Profile>;
    expect(brief(fresh(100_005), profile)).toEqual([['large-replay', 'warning', 100_000n]]);
    expect(brief(fresh(100_004), profile)).toEqual([['never-committed', 'info', 99_999n]]);
    expect(brief(fresh(100_005, [aMember('m', { orders: [0] })]), profile)[0]![0]).toBe('never-committed');
  });
});

it('notes a stopped group whose commits were moved to the start of a long log, but not ordinary lag', () => {
  const at = (commit: number) =>
    aSnapshot([aTopic('orders', [[5, 900_005]])], [aGroup('g', { orders: [commit] })]);
  expect(brief(at(5))).toEqual([['large-replay', 'info', 900_000n]]);
  expect(brief(at(6))).toEqual([]);
});

describe('a declared downtime', () => {
  const retention = {
    deletes: true,
    compacts: false,
    tiered: false,
    ms: DAY,
    bytes: 'unlimited',
    segmentMs: null,
    segmentBytes: null,
    timestampType: null,
  } as const;
  const keeping = (change = {}) =>
    aSnapshot(
      [aTopic('orders', [[0, 1]], { retention: { ...retention, ...change } })],
      [aGroup('g', { orders: [1] })],
    );

  it('is compared with both retentions', () => {
    expect(findingsOf(keeping(), { maxDowntimeMs: 10 * DAY, policy: 'latest' })).toMatchObject([
      {
        message: "g may be down for 10 d, but the brokers keep a stopped group's commits for 7 d.",
        detail: expect.stringMatching(/skips all that it has not read.*to 14400 or more/),
      },
      {
        message: 'g may be down for 10 d, but orders keeps records for 1 d.',
        detail: expect.stringContaining('lose 9 d'),
      },
    ]);
  });

  it('is fine within them, and on a topic that only compacts', () => {
    expect(brief(keeping(), { maxDowntimeMs: DAY })).toEqual([]);
    expect(brief(keeping({ deletes: false }), { maxDowntimeMs: 7 * DAY })).toEqual([]);
  });
});

describe('an open transaction', () => {
  const scan = (seconds: number, lastStable: bigint, commit = 10) =>
    aSnapshot(
      [aTopic('orders', [{ logStart: 0n, end: 50n, lastStable }])],
      [aGroup('g', { orders: [commit] })],
      { scannedAt: seconds * 1000 },
    );
  const over = (profile: Partial<Profile>, ...scans: Snapshot[]) => {
    let openTransactions: Knowledge['openTransactions'] | undefined;
    return scans.map((snapshot) => {
      openTransactions = openTransactionsOf(snapshot, openTransactions);
      return findingsOf(snapshot, profile, { openTransactions })[0]?.severity;
    });
  };

  it('needs attention only once the same one has stood for a minute', () => {
    const scans = [scan(0, 10n), scan(10, 20n), scan(20, 30n), scan(30, 30n), scan(80, 30n), scan(90, 50n)];
    expect(over({ client: 'librdkafka' }, ...scans)).toEqual([
      'info',
      undefined,
      undefined,
      'info',
      'warning',
      undefined,
    ]);
  });

  it('is a warning for an undeclared isolation level only when it hangs', () => {
    expect(over({}, scan(0, 10n), scan(100, 10n), scan(900, 10n))).toEqual(['info', 'info', 'warning']);
  });

  it('does not hold back a consumer that reads uncommitted, as declared or as its commit shows', () => {
    expect([...over({ client: 'java' }, scan(0, 10n)), ...over({}, scan(0, 10n, 11))]).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe('a near miss', () => {
  const alike = (a: string, b: string) => new LookAlikes([a]).of(b).length > 0;

  it.each([
    'billing-servcie',
    'biling-service',
    'billing-services',
    'bolling-service',
    'billing_service',
    'BillingService',
    'billing-service ',
    'billingservice',
  ])('takes %j for billing-service', (id) => expect(alike('billing-service', id)).toBe(true));

  it.each([
    ['billing-1', 'billing-2'],
    ['billing', 'billing2'],
    ['billing', 'billing-v2'],
    ['billing-eu', 'billing-us'],
    ['worker-a', 'worker-b'],
    ['workera', 'workerb'],
    ['shard-1-23', 'shard-12-3'],
    ['console-consumer-4711', 'console-consumer-4712'],
    ['web-7f3a9c', 'web-7f3b9c'],
    ['..', '//'],
  ])('does not take %j for %j', (a, b) => expect(alike(a, b)).toBe(false));

  it('is symmetric', () => {
    const id = fc.string({ unit: fc.constantFrom('a', 'b', 'b', 'a', '-', '1'), minLength: 3, maxLength: 6 });
    fc.assert(
      fc.property(id, id, (a, b) => alike(a, b) === alike(b, a)),
      { seed: 2, numRuns: 5000 },
    );
  });

  const topics = [aTopic('orders', [[0, 10]]), aTopic('refunds', [[0, 10]])];
  const pair = (typo = aGroup('biling', { orders: [10] })) =>
    aSnapshot(topics, [aGroup('billing', { orders: [10] }), typo]);
  const blamed = (snapshot: Snapshot, ages: Record<string, number> = {}) =>
    findingsOf(
      snapshot,
      {},
      {
        firstSeen: new Map(
          Object.entries(ages).map(([id, age]) => [
            id,
            { firstSeenAt: snapshot.scannedAt - age, guess: null },
          ]),
        ),
      },
    )
      .filter(({ kind }) => kind === 'near-miss')
      .map(({ group, severity }) => `${group} ${severity}`);

  it('blames the newer group, or the one that runs while the other has stopped', () => {
    const running = aGroup('biling', { orders: [10] }, { members: [aMember('m', { orders: [0] })] });
    expect(blamed(pair(), { billing: DAY })).toEqual(['biling warning']);
    expect(blamed(pair(running))).toEqual(['biling warning']);
    expect(blamed(pair(running), { biling: DAY })).toEqual(['billing warning']);
    expect(blamed(pair())).toEqual(['biling info', 'billing info']);
  });

  it('lets be groups on other topics, and a pair that has lasted a week', () => {
    expect(blamed(pair(aGroup('biling', { refunds: [10] })))).toEqual([]);
    expect(blamed(pair(), { billing: 30 * DAY, biling: 8 * DAY })).toEqual([]);
  });

  it('finds the one among 10,000 numbered siblings', () => {
    const groups = Array.from({ length: 10_000 }, (_, n) => aGroup(`billing-${n}`, { orders: [10] }));
    const snapshot = aSnapshot(topics, [
      ...groups,
      aGroup('biling-77', {}, { members: [aMember('m', { orders: [0] })] }),
    ]);
    expect(blamed(snapshot)).toEqual(['biling-77 warning']);
  });
});
