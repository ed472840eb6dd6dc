import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { commitsAt, emptySince, memberlessMoves, vanishedCommits } from '@/lib/monitor/history/lookups';
import { selectEvents } from '@/lib/monitor/history/tables/events';
import { ALL_TIME } from '@/lib/monitor/history/tables/scans';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { aRecorder, at } from '../../support/history';
import { aGroup, aMember, aTopic } from '../../support/snapshots';
import { lastSampleTimes } from '@/lib/monitor/history/commits';

const topics = [
  aTopic('orders', [
    [0, 1000],
    [0, 1000],
    [0, 1000],
  ]),
];
const problem = { code: 'timed-out', message: 'No answer.' } as const;
const etl = (offsets: (number | bigint | null)[], ...members: string[]) =>
  aGroup('etl', { orders: offsets }, { members: members.map((id) => aMember(id, { orders: [0] })) });
const orders = (partition: number, offset: bigint) => ({ topic: 'orders', partition, offset });

describe('commits at a time', () => {
  test('are those of the last sample at or before it', async () => {
    const { scan, history } = await aRecorder();
    for (const n of [0, 1, 2]) await scan(n * 10, topics, [etl([100 + n]), aGroup('other', { orders: [7] })]);
    expect(await commitsAt(history, 'etl', at(19.999))).toEqual({
      sampledAt: at(10),
      commits: [orders(0, 101n)],
      unknown: [],
    });
    expect((await commitsAt(history, 'etl', at(20))).commits).toEqual([orders(0, 102n)]);
  });

  test('keep no commit, 0 and unknown apart, and all 64 bits', async () => {
    const { scan, history } = await aRecorder();
    const unreadCommits = [{ topic: 'orders', partition: 3, problem }];
    await scan(0, topics, [{ ...etl([null, 0, 2n ** 63n - 1n]), unreadCommits }]);
    expect(await commitsAt(history, 'etl', at(0))).toMatchObject({
      commits: [orders(1, 0n), orders(2, 9223372036854775807n)],
      unknown: [{ topic: 'orders', partition: 3 }],
    });
  });

  test('are refused outside history, with its edges', async () => {
    const { scan, history, store } = await aRecorder();
    await expect(commitsAt(history, 'etl', at(0))).rejects.toThrow('none is kept for this cluster');
    for (const seconds of [0.5, 10]) await scan(seconds, topics, [etl([1])]);
    await expect(commitsAt(history, 'etl', at(0))).rejects.toThrow('it begins at 2026-03-04 09:00:01 UTC');
    await expect(commitsAt(history, 'etl', at(11))).rejects.toThrow('it ends at 2026-03-04 09:00:10 UTC');
    await expect(commitsAt(historyOf(store, 'another', 'default'), 'etl', at(5))).rejects.toThrow(
      'none is kept',
    );
  });

  test.each(['failed scan', 'restart', 'sleep', 'failed write'])(
    'are refused in the gap of a %s',
    async (cause) => {
      const { scan, history, missed, restart, store } = await aRecorder();
      const next = cause === 'sleep' ? 50 : 20;
      await scan(0, topics, [etl([1])]);
      if (cause === 'failed scan') missed();
      if (cause === 'restart') restart();
      if (cause === 'failed write') {
        await sql`pragma query_only = on`.execute(store);
        await expect(scan(10, topics, [etl([2])])).rejects.toThrow('readonly');
        await sql`pragma query_only = off`.execute(store);
      }
      await scan(next, topics, [etl([3])]);
      await expect(commitsAt(history, 'etl', at(15))).rejects.toMatchObject({
        code: 'no-history',
        message: expect.stringContaining(
          `no scan was recorded between 2026-03-04 09:00:00 UTC and 2026-03-04 09:00:${next} UTC`,
        ),
      });
      expect((await commitsAt(history, 'etl', at(next))).commits).toEqual([orders(0, 3n)]);
    },
  );

  test('are refused where the group was absent or unreadable, not taken from an older sample', async () => {
    const { scan, history } = await aRecorder();
    await scan(0, topics, [etl([1])]);
    await scan(10, topics, [aGroup('etl', {}, { problem })]);
    await scan(20, topics, [], { problems: [problem] });
    await scan(30, topics, []);
    await expect(commitsAt(history, 'etl', at(10))).rejects.toThrow('etl could not be read');
    await expect(commitsAt(history, 'etl', at(20))).rejects.toThrow('etl could not be read');
    await expect(commitsAt(history, 'etl', at(30))).rejects.toThrow('etl did not exist');
  });
});

test('commits count as moving without members only between two samples that had none', async () => {
  const { scan, history, restart } = await aRecorder();
  const states = [etl([1], 'a'), etl([2], 'a'), etl([3]), etl([3]), etl([4]), etl([4, 0]), etl([4])];
  for (const [n, group] of states.entries()) await scan(n * 10, topics, [group]);
  restart();
  await scan(100, topics, [etl([9])]);
  expect(await memberlessMoves(history, 'etl', ALL_TIME)).toEqual({
    observed: { from: at(0), to: at(100) },
    moves: [
      { from: at(30), to: at(40) },
      { from: at(40), to: at(50) },
    ],
  });
  expect(await memberlessMoves(history, 'ghost', ALL_TIME)).toEqual({ observed: null, moves: [] });
});

test('a group is Empty since a bounded time, across restarts', async () => {
  const { scan, history, restart } = await aRecorder();
  await scan(0, topics, [etl([1])]);
  expect(await emptySince(history, 'etl')).toEqual({ since: at(0), notBefore: null, hasGaps: false });
  for (const seconds of [10, 20]) await scan(seconds, topics, [etl([1], 'a')]);
  expect(await emptySince(history, 'etl')).toBeNull();
  await scan(30, topics, [aGroup('etl', {}, { problem })]);
  await scan(40, topics, [etl([1])]);
  expect(await emptySince(history, 'etl')).toEqual({ since: at(40), notBefore: at(20), hasGaps: false });
  restart();
  await scan(500, topics, [etl([1])]);
  expect(await emptySince(history, 'etl')).toEqual({ since: at(40), notBefore: at(20), hasGaps: true });
});

describe('vanished commits', () => {
  test('are kept when the group goes, even while the server is down', async () => {
    const { scan, history, restart } = await aRecorder();
    for (const n of [0, 1]) await scan(n * 10, topics, [etl([6999 + n, 0])]);
    await scan(20, topics, [], { problems: [problem] });
    expect(await vanishedCommits(history, 'etl')).toEqual([]);
    restart();
    await scan(9000, topics, []);
    const commits = [orders(0, 7000n), orders(1, 0n)];
    expect(await vanishedCommits(history, 'etl')).toEqual([{ goneAt: at(9000), sampledAt: at(10), commits }]);
  });

  test('are only those that went, even when as many came', async () => {
    const { scan, history } = await aRecorder();
    await scan(0, topics, [etl([5, null, null])]);
    await scan(10, topics, [{ ...etl([]), unreadCommits: [{ topic: 'orders', partition: 0, problem }] }]);
    await scan(20, topics, [etl([5, 6, null])]);
    expect(await vanishedCommits(history, 'etl')).toEqual([]);
    await scan(30, topics, [etl([5, null, 7])]);
    expect((await vanishedCommits(history, 'etl')).at(-1)?.commits).toEqual([orders(1, 6n)]);
  });
});

test('each change of state and each rebalance is one event', async () => {
  const { scan, history, restart } = await aRecorder();
  const states = [
    etl([1], 'a', 'b'),
    etl([2], 'b', 'a'),
    { ...etl([2], 'a'), state: 'PreparingRebalance' },
    { ...etl([2], 'a'), state: 'CompletingRebalance' },
    etl([2], 'a'),
    etl([2], 'c'),
    etl([2]),
  ];
  for (const [n, group] of states.entries()) {
    await scan(n * 10, topics, [group]);
    restart();
  }
  const events = await selectEvents(history, { ...ALL_TIME, group: 'etl', newest: 100 });
  expect(events.map((event) => [event.at, event.kind, event.message])).toEqual([
    [at(20), 'rebalance', 'Went from Stable to PreparingRebalance, with 1 member.'],
    [at(30), 'state', 'Went from PreparingRebalance to CompletingRebalance, with 1 member.'],
    [at(40), 'state', 'Went from CompletingRebalance to Stable, with 1 member.'],
    [at(50), 'rebalance', 'Rebalanced between two scans, and has 1 member.'],
    [at(60), 'state', 'Went from Stable to Empty, with 0 members.'],
  ]);
});

test("a group's last sample is the last that could read it, unless it was gone by then", async () => {
  const { scan, history } = await aRecorder();
  const group = (id: string, rest = {}) => aGroup(id, { orders: [1] }, rest);
  await scan(
    0,
    topics,
    ['seen', 'restarted', 'unreadable', 'gone'].map((id) => group(id)),
  );
  for (const seconds of [10, 20])
    await scan(seconds, topics, [group('seen'), group('restarted'), group('unreadable', { problem })]);
  const seenAt = { seen: at(20), restarted: at(0), unreadable: at(0), gone: at(0) };
  const times = await lastSampleTimes(history, new Map(Object.entries(seenAt)), at(30));
  expect(Object.fromEntries(times)).toEqual({ seen: at(20), restarted: at(20), unreadable: at(0) });
});
