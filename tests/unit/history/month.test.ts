import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitsAt } from '@/lib/monitor/history/lookups';
import { readOneSeries } from '@/lib/monitor/history/read';
import { SCANS_PER_ROUND } from '@/lib/monitor/history/recorder';
import { thin } from '@/lib/monitor/history/tiers';
import { viewHistory } from '@/lib/monitor/history/view';
import { appendEvents, capEvents, selectEvents } from '@/lib/monitor/history/tables/events';
import { ALL_TIME, selectScans } from '@/lib/monitor/history/tables/scans';
import { aRecorder, at } from '../../support/history';
import { busyCluster, databaseBytes, MONTH_END, monthOfScans } from '../../support/history-month';
import { aGroup, aTopic } from '../../support/snapshots';

const [HOUR, DAY] = [3_600, 86_400];
const LONG = 300_000;

test('36 days are thinned by age to 30, and every sample left is exact', { timeout: LONG }, async () => {
  const { scan, tidy, restart, history } = await aRecorder({ intervalMs: 21_600_000 });
  const [down, up] = [10 * DAY + 1234, 11 * DAY + 4321];
  const dense = Array.from({ length: 200 }, (_, n) => 20 * DAY + 10 * n + 5);
  const times = [...monthOfScans().filter((time) => time < down || time > up), down, up, ...dense].sort(
    (a, b) => a - b,
  );
  // The commit tells the time of its sample.
  const commitOf = (seconds: number) => 2n ** 62n + BigInt(seconds) * 7n;
  let assessment;
  for (const time of times) {
    if (time === up) restart();
    assessment = await scan(
      time,
      [aTopic('orders', [[0, commitOf(time) + 50n]])],
      [aGroup('etl', { orders: [commitOf(time)] })],
    );
  }
  for (let turn = 0; turn < 2 * SCANS_PER_ROUND; turn++) await tidy(MONTH_END);

  const scans = await selectScans(history, ALL_TIME);
  const ages = scans.map((scan) => (at(MONTH_END) - scan.at) / 1000);
  const between = (young: number, old: number) => ages.filter((age) => young <= age && age < old).length;
  expect(between(0, HOUR)).toBe(360);
  expect(between(HOUR, 6 * HOUR)).toBe(300);
  expect(between(6 * HOUR, 2 * DAY)).toBe(168);
  expect(between(2 * DAY, 7 * DAY)).toBe(60);
  // 23 days of 4, less the 4 that fell while the server was down, plus the two edges of that gap.
  expect(between(7 * DAY, 30 * DAY)).toBe(92 - 4 + 2);
  expect(between(30 * DAY + HOUR, Infinity)).toBe(0);

  const series = await readOneSeries(history, 'commits', 'etl', scans);
  expect([...series.get('orders')!.get(0)!]).toEqual(ages.map((age) => commitOf(MONTH_END - age)));

  const past = async (seconds: number) => (await commitsAt(history, 'etl', at(seconds))).commits[0]!.offset;
  expect(await past(MONTH_END - 25)).toBe(commitOf(MONTH_END - 30));
  expect(await past(20 * DAY + 1000)).toBe(commitOf(20 * DAY));
  expect(await past(down)).toBe(commitOf(down));
  expect(await past(up + 1)).toBe(commitOf(up));
  await expect(past(down + DAY / 2)).rejects.toThrow('no scan was recorded');
  await expect(past(2 * DAY)).rejects.toThrow('it begins at');

  const request = { group: 'etl', from: at(6 * DAY), to: at(MONTH_END), rates: true, overdueSince: 0 };
  const { points, gaps } = await viewHistory(history, assessment!, request);
  expect(points.length).toBeLessThan(370);
  expect(gaps).toHaveLength(1);
  expect(new Set(points.map(({ groups }) => groups[0]!.lag))).toEqual(new Set([50n]));
  expect(points.filter(({ groups }) => groups[0]!.consumed !== 7).map((point) => point.at)).toEqual([
    points[0]!.at,
    gaps[0]!.to,
  ]);
});

// A shard of 100,000 commits holds 780. These 300 pay more than their share for rows, indexes and empty tables.
test('a month of busy commits fits in 10 kB each, which is 1 GB for 100,000', { timeout: LONG }, async () => {
  const cluster = busyCluster(300, { oneShard: true });
  const { scan, store } = await aRecorder({ intervalMs: 21_600_000, gauge: cluster.gauge });
  for (const time of monthOfScans()) {
    const { topics, groups } = cluster.at(time);
    await scan(time, topics, groups);
  }
  expect((await databaseBytes(store)) / 300).toBeLessThan(10_000);
});

test('thinning keeps a sample within a step of every time, and thinning again changes nothing', () => {
  const times = fc.uniqueArray(fc.nat(2_000), { minLength: 1 }).map((all) => all.sort((a, b) => a - b));
  fc.assert(
    fc.property(times, fc.integer({ min: 1, max: 300 }), (all, step) => {
      const kept = [...thin(all, [], () => step)];
      for (const time of all) expect(time - kept.findLast((sample) => sample <= time)!).toBeLessThan(step);
      expect(kept.length).toBeLessThanOrEqual(2_000 / step + 2);
      expect([...thin(kept, [], () => step)]).toEqual(kept);
    }),
    { seed: 5 },
  );
});

test('a flood of rebalances pushes out only its own kind', async () => {
  const { history } = await aRecorder();
  const event = (kind: string, time: number) => ({
    group: 'etl',
    at: time,
    kind,
    topic: null,
    message: kind,
  });
  await appendEvents(history, [event('loss', 1), ...[2, 3, 4, 5, 5].map((time) => event('rebalance', time))]);
  await capEvents(history, ['rebalance'], 2);
  const left = await selectEvents(history, { ...ALL_TIME, newest: 10 });
  expect(left.map(({ kind, at }) => `${kind} ${at}`)).toEqual(['loss 1', 'rebalance 4', 'rebalance 5']);
});
