import { join } from 'node:path';
import { startKafka } from '@/dev/kafka/cluster';
import { freePort, LOOPBACK } from '@/dev/kafka/ports';
import { STOCK_JVM } from '@/dev/kafka/tools';
import { startLineProcess } from '../line-process';
import { SIZES, type Moving, type Size } from './layout';
import { startRequestCounter, type RequestCounter } from './request-counter';

const BROKER_HEAP_MB = 3072;
const SEED_TIMEOUT_MS = 1_800_000;

/** Kafka's own defaults, where the tests' broker is smaller or more impatient. */
const STOCK_SETTINGS = {
  'offsets.topic.num.partitions': 50,
  'num.network.threads': 3,
  'num.io.threads': 8,
  'background.threads': 10,
  'log.cleaner.dedupe.buffer.size': 128 * 1024 * 1024,
  'log.cleaner.backoff.ms': 15_000,
  'log.retention.check.interval.ms': 300_000,
};

export interface BenchCluster {
  bootstrap: string;
  brokerPid: number;
  /** A second way in, which counts what passes. Nothing is timed through it. */
  counter: RequestCounter;
  /** Adds groups until there are as many as the size has. */
  growTo(size: Size): Promise<void>;
  addWideGroup(): Promise<void>;
  /**
   * While paused, as at the start, members only heartbeat. `round` moves everything that moves, once.
   * `round-of-all` moves every end and every group, whatever `--moving` says.
   */
  traffic(command: 'resume' | 'pause' | 'round' | 'round-of-all'): Promise<void>;
  stop(): Promise<void>;
}

export async function startBenchCluster(
  port: number,
  moving: Moving,
  onProgress: (step: string) => void,
): Promise<BenchCluster> {
  const countedPort = await freePort();
  const counter = await startRequestCounter(countedPort);
  const bootstrap = `${LOOPBACK}:${port}`;
  const kafka = await startKafka({
    port,
    onProgress,
    heapMb: BROKER_HEAP_MB,
    jvmFlags: [...STOCK_JVM, `-Xms${BROKER_HEAP_MB}m`],
    properties: ({ controllerPort }) => ({
      ...STOCK_SETTINGS,
      listeners: `PLAINTEXT://${bootstrap},COUNTED://${LOOPBACK}:${countedPort},CONTROLLER://${LOOPBACK}:${controllerPort}`,
      'advertised.listeners': `PLAINTEXT://${bootstrap},COUNTED://${counter.bootstrap}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,COUNTED:PLAINTEXT,CONTROLLER:PLAINTEXT',
    }),
  });
  const script = join(import.meta.dirname, 'traffic.ts');
  const traffic = startLineProcess('The traffic', [
    process.execPath,
    '--import',
    'tsx',
    script,
    `${port}`,
    moving,
  ]);
  const tell = (line: string): Promise<void> => traffic.ask<undefined>(line, SEED_TIMEOUT_MS);
  return {
    bootstrap,
    brokerPid: kafka.brokers[0]!.pid!,
    counter,
    growTo(size) {
      onProgress(`Seeding ${SIZES[size]} groups`);
      return tell(`grow ${SIZES[size]}`);
    },
    addWideGroup() {
      onProgress('Seeding a group with 5,000 partitions');
      return tell('wide');
    },
    traffic: tell,
    async stop() {
      await traffic.stop();
      counter.close();
      await kafka.stop();
    },
  };
}
