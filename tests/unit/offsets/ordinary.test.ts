import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assess, summarise } from '../../../lib/monitor/assessment';
import { subjectOf } from '../../../lib/monitor/findings/subject';
import { knowledgeOf } from '../../../lib/model/knowledge';
import { ordinaryTopics } from '../../../lib/monitor/ordinary';
import { CLIENTS, UNDECLARED } from '../../../lib/model/profile';
import { aGroup, aMember, aSnapshot, aTopic } from '../../support/snapshots';

const TOPICS = ['orders', 'audit', 'refunds'];

const seldom = <Value>(usual: Value, rare: fc.Arbitrary<Value>) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 12 }, { arbitrary: rare, weight: 1 });

/** Near 0, and on both sides of where a double stops being exact. */
const base = seldom(0n, fc.constantFrom(2n ** 53n - 400_003n, 2n ** 53n - 5n, 2n ** 62n));

const partition = fc.record({
  start: fc.bigInt(0n, 5n),
  length: seldom(400_000n, fc.constantFrom(0n, 1n, 2n ** 52n)),
  open: seldom(0n, fc.constant(1n)),
  unknown: seldom(false, fc.constant(true)),
  behind: seldom<bigint | null>(3n, fc.constantFrom(null, -1n, 0n, 399_999n, 400_000n, 400_001n)),
  epoch: seldom<number | null>(4, fc.constantFrom(null, 3, 5)),
  epochEnd: seldom<bigint | 'undefined-epoch' | undefined>(undefined, fc.constantFrom(1n, 'undefined-epoch')),
});

const scene = fc.record({
  base,
  topics: fc.array(fc.array(partition, { minLength: 1, maxLength: 3 }), { minLength: 3, maxLength: 3 }),
  unlisted: seldom(false, fc.constant(true)),
  order: seldom<number | null>(null, fc.nat(20)),
  subscribed: fc.option(fc.subarray(TOPICS), { freq: 2 }),
  profile: fc.record({
    policy: fc.constantFrom(null, 'earliest', 'latest', 'none'),
    client: fc.option(fc.constantFrom(...CLIENTS), { freq: 2 }),
    topics: fc.subarray(TOPICS),
    pattern: seldom<string | null>(null, fc.constant('.*s')),
    maxDowntimeMs: seldom<number | null>(null, fc.constant(30 * 86_400_000)),
  }),
});

test('skimming ordinary topics gives the summary that all the rows give', () => {
  const seen = { some: 0, all: 0, none: 0 };
  fc.assert(
    fc.property(scene, ({ base, topics, unlisted, order, subscribed, profile }) => {
      const states = topics.map((partitions, index) =>
        aTopic(
          TOPICS[index]!,
          partitions.map(({ start, length, open, unknown }) => {
            const [logStart, end] = [base + start, base + start + length];
            return unknown ? {} : { logStart, end, lastStable: end - open, leaderEpoch: 4 };
          }),
        ),
      );
      const commits = topics.flatMap((partitions, index) =>
        partitions.flatMap(({ start, length, behind, epoch, epochEnd }, partition) => {
          const offset = base + start + length - (behind ?? 0n);
          const commit = { topic: TOPICS[index]!, partition, offset, leaderEpoch: epoch, metadata: '' };
          return behind === null || offset < 0n ? [] : [epochEnd ? { ...commit, epochEnd } : commit];
        }),
      );
      if (unlisted) commits.push({ topic: 'orders', partition: 9, offset: 1n, leaderEpoch: 4, metadata: '' });
      if (order !== null) commits.push(...commits.splice(order % (commits.length || 1), 1));
      const members = subscribed ? [aMember('a', {}, { subscribedTopics: subscribed })] : [];
      const groups = ['billing', 'biling'].map((id) => aGroup(id, {}, { commits, members }));
      const snapshot = aSnapshot(states, groups);
      const knowledge = knowledgeOf(snapshot, () => ({ ...UNDECLARED, ...profile }));

      const skimmed = assess(snapshot, knowledge).groups.get('billing');
      expect(skimmed).toEqual(summarise(subjectOf(groups[0]!, snapshot, knowledge)));
      const ordinary = ordinaryTopics(commits, (topic) => snapshot.topics.get(topic)?.partitions);
      seen[ordinary.all ? 'all' : ordinary.topics.length > 0 ? 'some' : 'none']++;
    }),
    { seed: 8, numRuns: 2000 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

test('adds up the lag of ordinary topics, and leaves out a commit at the log start', () => {
  const snapshot = aSnapshot(
    [
      aTopic('orders', [
        [0, 100],
        [50, 80],
      ]),
      aTopic('audit', [[10, 40]]),
    ],
    [],
  );
  const { commits } = aGroup('billing', { orders: [93, 80], audit: [10] });
  expect(ordinaryTopics(commits, (topic) => snapshot.topics.get(topic)?.partitions)).toEqual({
    topics: ['orders'],
    partitionCount: 2,
    lag: 7n,
    all: false,
  });
});
