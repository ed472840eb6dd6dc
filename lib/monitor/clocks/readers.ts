import type { Logger } from 'pino';
import type { ClusterReader } from '../reader';
import type { WatchSettings } from '@/lib/config/watch';
import { messageOf } from '@/lib/errors';
import { lastReadCommits } from '../history/commits';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import type { Snapshot } from '@/lib/model/snapshot';
import { clusterKey } from '@/lib/store/cluster-key';
import { appendEvents } from '../history/tables/events';
import { historyOf } from '../history/tables/history';
import type { Store } from '@/lib/store/store';
import { TrackStore } from './table';
import { partitionsWrittenSince } from '@/lib/resets/tables/own-writes';
import { ConsumerOffsetsReader } from '../probes/consumer-offsets-reader';
import { Memory } from './memory';
import { Prober } from '../probes/prober';
import { Watcher, type Judgement, type Past } from './watcher';

/** The kinds of event that the charts have a mark for. */
const EVENT_KINDS = new Map([
  ['skipped', 'jump'],
  ['possible-skip', 'jump'],
  ['records-lost', 'loss'],
  ['rewound', 'rewind'],
]);

export interface Watch {
  /** Of the cluster, as configured. */
  name: string;
  settings: WatchSettings;
  intervalMs: number;
  client: ClusterClient;
  store: Store;
  log: Logger;
}

interface Session {
  key: string;
  watcher: Watcher;
  memory: Memory;
}

async function openSession(
  watch: Watch,
  { clusterId }: Snapshot,
  groups?: readonly string[],
): Promise<Session> {
  const { name, settings, intervalMs, client, store } = watch;
  const key = clusterKey(clusterId, name);
  const history = historyOf(store, clusterId, name);
  // With the database failing, a finding too many is better than none.
  const past: Past = {
    ownWrites: (group, since) =>
      partitionsWrittenSince(store, { cluster: name, clusterId, group }, since).catch(() => new Set()),
    lastSampledAt: async (group, before) =>
      (await lastReadCommits(history, group, before).catch(() => null))?.sampledAt ?? null,
  };
  const memory = new Memory(new TrackStore(store, key));
  const [prober, commitLog] = [
    new Prober(client, settings.budget),
    new ConsumerOffsetsReader(client, settings.budget),
  ];
  const watcher = new Watcher(
    await memory.load(groups),
    { ...settings, intervalMs },
    past,
    prober,
    commitLog,
  );
  return { key, watcher, memory };
}

/** For a command: each reading is set against what the server has stored, and stores nothing itself. */
export function glancingReader(reader: ClusterReader, watch: Watch): ClusterReader {
  return {
    judge: reader.judge,
    async read(groups, given) {
      const assessment = await reader.read(groups, given);
      const { watcher } = await openSession(watch, assessment.snapshot, groups);
      return (await watcher.advance(assessment)).assessment;
    },
  };
}

/** For the collector, which reads all groups, one scan after another. */
export function watchingReader(reader: ClusterReader, watch: Watch): ClusterReader {
  const { name, store, log } = watch;
  let session: Session | undefined;
  let failing = false;

  async function keep({ watcher, memory }: Session, { assessment, news }: Judgement): Promise<void> {
    const { clusterId, scannedAt: at } = assessment.snapshot;
    const events = news.map(({ group, kind, severity, message, detail, evidence }) => ({
      group,
      at,
      kind: EVENT_KINDS.get(kind) ?? kind,
      topic: null,
      message: `${message} ${detail}`,
      detail: { finding: kind, severity, evidence },
    }));
    try {
      await appendEvents(historyOf(store, clusterId, name), events);
      await memory.save(watcher.tracks, at);
      failing = false;
    } catch (error) {
      if (!failing) log.error({ cause: messageOf(error) }, 'cannot store the findings over time');
      failing = true;
    }
  }

  return {
    async read() {
      const assessment = await reader.read();
      const { snapshot } = assessment;
      if (session?.key !== clusterKey(snapshot.clusterId, name)) session = await openSession(watch, snapshot);
      const judgement = await session.watcher.advance(assessment);
      await keep(session, judgement);
      return judgement.assessment;
    },
    async judge(snapshot) {
      const assessment = await reader.judge(snapshot);
      return (await session?.watcher.judge(assessment))?.assessment ?? assessment;
    },
  };
}
