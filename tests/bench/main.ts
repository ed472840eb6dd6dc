import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { freePort } from '@/dev/kafka/ports';
import { messageOf } from '@/lib/errors';
import { startBenchCluster, type BenchCluster } from './cluster/bench-cluster';
import type { Size } from './cluster/layout';
import { readFlags } from './flags';
import { describeMachine } from './machine';
import { buildPrograms } from './peers/programs';
import { formatReport } from './report';
import { runBenchmark } from './run';
import { judgeTargets } from './targets';

const flags = readFlags();

function say(step: string): void {
  console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${step}`);
}

async function startCluster(): Promise<BenchCluster> {
  return startBenchCluster(flags.port ?? (await freePort()), flags.moving, say);
}

async function hold(size: Size): Promise<void> {
  const cluster = await startCluster();
  await cluster.growTo(size);
  if (flags.wide) await cluster.addWideGroup();
  await cluster.traffic('resume');
  console.log(`Kafka is ready on ${cluster.bootstrap}, process ${cluster.brokerPid}. Ctrl+C deletes it.`);
}

/** A missed target is a result. The exit status is 1 only when something could not be measured. */
async function measure(): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error('The benchmark needs Linux, whose /proc gives it CPU and memory.');
  const { sizes, parts, kminion, repeats, timeout: timeoutMs, soak: soakMinutes, json } = flags;
  const startedAt = new Date().toISOString();
  await mkdir(dirname(json), { recursive: true });
  const machine = await describeMachine();
  const programs = await buildPrograms();
  const cluster = await startCluster();
  const results = await runBenchmark(
    { cluster, programs, repeats, timeoutMs, say },
    { sizes, parts, kminion, soakMinutes },
  );
  await cluster.stop();

  const targets = judgeTargets(results);
  console.log(formatReport(results, targets));
  await writeFile(
    json,
    `${JSON.stringify({ startedAt, flags, ...machine, targets, ...results }, null, 2)}\n`,
  );
  say(`The figures, the hardware and the versions are in ${json}`);
  if (results.failures.length > 0 || targets.some(({ verdict }) => verdict === 'peer failed'))
    process.exitCode = 1;
}

// Exit handlers remove the scratch files, and a signal alone would skip them.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => process.exit(130));
try {
  await (flags.hold ? hold(flags.hold) : measure());
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
