// What it costs to pass one assessment between replicas: `npx tsx tests/bench/publication.ts`.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { assess } from '../../lib/monitor/evaluate';
import { NO_KNOWLEDGE } from '../../lib/model/knowledge';
import { packAssessment, unpackAssessment } from '../../lib/monitor/replicas/publication';
import { aGroup, aSnapshot, aTopic } from '../support/snapshots';
import { watchSchema } from '../../lib/config/watch';
import { advanceLogs, NO_LOGS } from '../../lib/monitor/clocks/probed-log';
import { withLookup } from '../../lib/monitor/clocks/timestamp-index';

const [GROUPS, TOPICS, PARTITIONS, END] = [10_000, 200, 100, 1e9];

let seed = 1;
const below = (most: number): number => (seed = (seed * 48_271) % 2_147_483_647) % most;
const each = <Item>(length: number, make: (n: number) => Item): Item[] =>
  Array.from({ length }, (_, n) => make(n));

const snapshot = aSnapshot(
  each(TOPICS, (n) =>
    aTopic(
      `topic-${n}`,
      each(PARTITIONS, (): [number, number] => [0, END]),
    ),
  ),
  each(GROUPS, (n) =>
    aGroup(`group-${n}`, { [`topic-${n % TOPICS}`]: each(PARTITIONS, () => END - below(1e6)) }),
  ),
);
// Ten lookups by time on each partition.
const timestamps = each(10, (n) => ({
  asked: n * 60_000,
  offset: END - 1e6 + n * 1e5,
  time: n * 60_000,
})).reduce(withLookup, []);
const logs = advanceLogs(NO_LOGS, snapshot, { ...watchSchema.parse({}), intervalMs: 10_000 });
for (const log of [...logs.topics.values()].flat()) log!.timestamps = timestamps;
const assessment = { ...assess(snapshot, NO_KNOWLEDGE), logs };

async function measured<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  await sleep(100);
  delay.enable();
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  const ms = {
    wall: performance.now() - began,
    cpu: (user + system) / 1e3,
    p99Pause: delay.percentile(99) / 1e6,
    longestPause: delay.max / 1e6,
  };
  console.log(
    name,
    Object.entries(ms)
      .map(([key, value]) => `${key} ${Math.round(value)} ms`)
      .join(', '),
  );
  return result;
}

const bytes = await measured('publish:', () => packAssessment(assessment));
await measured('load:', () => unpackAssessment(bytes));
console.log(`${GROUPS * PARTITIONS} commits in ${(bytes.length / 1e6).toFixed(1)} MB`);
