// offsetscope as a long-lived process: `scanner.js HOST:PORT DATA_DIR`. It is bundled as the command is.
import { NO_KNOWLEDGE } from '@/lib/model/knowledge';
import { assess } from '@/lib/monitor/evaluate';
import { FROM_FLAGS, resolveConfig } from '@/lib/config/config';
import type { Assessment } from '@/lib/monitor/assessment';
import { clusterNamed } from '@/lib/cluster';
import { openApp } from '@/lib/wiring';
import { answerLines } from '../line-process';
import type { ScanAnswer } from './programs';

const [bootstrapServers, dataDir = ''] = process.argv.slice(2);
const config = resolveConfig({ clusters: [{ name: 'default', bootstrapServers }] }, FROM_FLAGS);
const app = await openApp({ ...config, dataDir }, { store: 'create' });
const { client, collector, query } = clusterNamed(app.clusters, 'default');
let turning = false;

async function timed(read: () => Promise<Assessment>): Promise<ScanAnswer> {
  const began = performance.now();
  const { snapshot } = await read();
  const ms = performance.now() - began;
  if (snapshot.problems[0]) throw new Error(snapshot.problems[0].message);
  let [commits, sum] = [0, 0n];
  for (const group of snapshot.groups.values()) {
    for (const { offset } of group.commits) [commits, sum] = [commits + 1, sum + offset];
  }
  return { ms, commits, sumOfCommits: Number(sum) };
}

/** Positions and findings, without the clocks. */
async function scan(): Promise<Assessment> {
  return assess(await client.scan({ alsoTopics: () => true }), NO_KNOWLEDGE);
}

/** All that the server does for one scan. The collector stands still between turns. */
async function turn(): Promise<Assessment> {
  if (turning) collector.start();
  else app.startBackgroundWork('http://127.0.0.1');
  turning = true;
  await collector.refresh();
  collector.stop();
  if (query.health.error) throw new Error(query.health.error.message);
  return query.current();
}

await answerLines({ scan: () => timed(scan), turn: () => timed(turn) });
