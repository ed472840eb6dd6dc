/**
 * The size of a month of history, and the cost of writing and reading it.
 *
 *     npx tsx tests/bench/history.ts [--commits N] [--one-shard] [--last-scans N]
 *
 * `--commits 780 --one-shard` is a quick 128th of 100,000 commits.
 */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { commitsAt } from '../../lib/monitor/history/lookups';
import { Recorder } from '../../lib/monitor/history/recorder';
import { sparklines } from '../../lib/monitor/history/totals';
import { viewHistory } from '../../lib/monitor/history/view';
import { aView } from '../support/views';
import { NO_KNOWLEDGE } from '../../lib/model/knowledge';
import { historyOf } from '../../lib/monitor/history/tables/history';
import { openStore } from '../../lib/store/store';
import { at } from '../support/history';
import { busyCluster, databaseBytes, MONTH_END, monthOfScans } from '../support/history-month';
import { scratchDir } from '../support/offsetscope';
import { aSnapshot } from '../support/snapshots';
import { spreadOf } from './statistics';

const MEASURED_SCANS = 24;
const { values: flags } = parseArgs({
  options: {
    commits: { type: 'string', default: '100000' },
    'one-shard': { type: 'boolean' },
    'last-scans': { type: 'string' },
  },
});
const commits = Number(flags.commits);
const times = monthOfScans().slice(-Number(flags['last-scans'] ?? Infinity));

const store = await openStore(scratchDir(), 'create');
const history = historyOf(store, 'bench-cluster-0123456789', 'default');
const cluster = busyCluster(commits, { oneShard: flags['one-shard'] });
// The interval is that of the sparsest scans, which would otherwise be gaps.
const recorder = new Recorder(history, 21_600_000, cluster.gauge);

async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

const costs: number[] = [];
const holds: number[] = [];
let assessment!: ReturnType<typeof aView>;
for (const [n, seconds] of times.entries()) {
  const { topics, groups } = cluster.at(seconds);
  assessment = aView(aSnapshot(topics, groups, { scannedAt: at(seconds) }), NO_KNOWLEDGE);
  const write = (): Promise<unknown> =>
    recorder.record(assessment, at(seconds)).then(() => recorder.tidy(at(seconds)));
  if (n % 100 === 0) console.error(`scan ${n} of ${times.length}`);
  if (n < times.length - MEASURED_SCANS) {
    await write();
    continue;
  }
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(5);
  costs.push(await cpuMs(write));
  await sleep(5);
  delay.disable();
  holds.push(Math.round(delay.max / 1e6));
}

const now = at(MONTH_END);
const ids = [...assessment.groups.keys()].slice(0, 50);
const chart = (days: number) => () =>
  viewHistory(history, assessment, {
    group: ids[0],
    from: now - days * 86_400_000,
    to: now,
    rates: true,
    overdueSince: 0,
  });
const bytes = await databaseBytes(store);
console.table({
  commits,
  scans: times.length,
  'database, MB': Math.round(bytes / 1e5) / 10,
  'bytes for each commit': Math.round(bytes / commits),
  'recording a scan, median CPU ms': spreadOf(costs).median,
  'its longest hold on the thread, median ms': spreadOf(holds).median,
  "a group's last hour, CPU ms": await cpuMs(chart(1 / 24)),
  "a group's 30 days, CPU ms": await cpuMs(chart(30)),
  '50 sparklines, CPU ms': await cpuMs(() => sparklines(history, ids, now)),
  'commits at a time, CPU ms': await cpuMs(() => commitsAt(history, ids[0]!, now - 60_000)),
});
await store.destroy();
