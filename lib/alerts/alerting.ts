import { setTimeout as sleep } from 'node:timers/promises';
import type { CollectorControls, ScanListener } from '@/lib/monitor/collector';
import { KEPT_MS } from '@/lib/monitor/history/tiers';
import { findingKey } from '@/lib/monitor/findings/finding';
import { POLL_MS } from '@/lib/monitor/replicas/replica';
import { clusterKey } from '@/lib/store/cluster-key';
import type { AlertSettings } from '@/lib/config/alerts';
import type { ClusterQuery } from '@/lib/monitor/query';
import type { LockSettings } from '@/lib/store/postgres-lock';
import type { Store } from '@/lib/store/store';
import { AlertStore } from './table';
import { SilenceStore } from '@/lib/monitor/silences/table';
import { compare } from '@/lib/text/words';
import { observe, type Observation } from './conditions';
import { DatabaseWatch, type DatabaseWatchSetup } from './database-watch';
import { Backlog } from './outbox';
import { SenderLock } from './sender-lock';
import { Sender } from './sender';
import { track, trackerState, type TrackerState } from './tracker';
import type { ClusterView } from '@/lib/monitor/view';

interface AlertedCluster {
  name: string;
  query: ClusterQuery;
  collector: CollectorControls;
}

export interface AlertingSetup extends Omit<DatabaseWatchSetup, 'clusters'> {
  /** The live ones. */
  clusters: readonly AlertedCluster[];
  store: Store;
  /** Set when other replicas may share the store. */
  locks: LockSettings | null;
  /** Alerts link to pages under it. */
  baseUrl: string;
}

/**
 * Alerts are tracked with no receivers too: the timeline lists them, and their clearing ends acknowledgements.
 * Gives a function that stops the sending.
 */
export function startAlerting(setup: AlertingSetup): () => Promise<void> {
  const { settings, store, baseUrl, log } = setup;
  const clusters = setup.clusters.map(({ name }) => name);
  const database = new DatabaseWatch({ ...setup, clusters });
  const backlogs = setup.clusters.map((cluster) => {
    const backlog = new Backlog(() => cluster.collector.leads);
    cluster.collector.onScan(alertListener(settings, cluster, backlog));
    return backlog;
  });

  const senderLock = new SenderLock(store, setup.locks);
  const context = {
    alerts: new AlertStore(store),
    senderLock,
    backlogs: [database.backlog, ...backlogs],
    clusters,
    baseUrl,
    log,
  };
  const stopping = new AbortController();
  const every = async (step: () => void | Promise<void>): Promise<void> => {
    while (!stopping.signal.aborted) {
      await step();
      await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => undefined);
    }
  };
  const running = [
    every(() => database.look(Date.now())),
    ...settings.receivers.map((receiver) => new Sender(receiver, context).run(stopping.signal)),
  ];
  // Whatever keeps us from claiming it shows in the database's health.
  if (settings.receivers.length > 0) running.push(every(() => senderLock.claim().catch(() => undefined)));
  return async () => {
    stopping.abort();
    await Promise.all(running);
    await senderLock.release();
  };
}

function alertListener(
  settings: AlertSettings,
  { name, query, collector }: AlertedCluster,
  backlog: Backlog,
): ScanListener {
  const { store } = collector;
  const alerts = new AlertStore(store);
  let state: TrackerState | undefined;
  collector.onLead(() => {
    state = undefined;
    backlog.clear();
  });
  return async (scanned) => {
    const now = Date.now();
    state ??= trackerState((await alerts.open(name)).sort((a, b) => compare(a.openedAt, b.openedAt)));
    const view = scanned && query.latest;
    const seen = observe(name, view, query.health);
    const step = track(state, seen, settings, now);
    state = step.state;
    if (step.changed.length + backlog.alerts.size > 0) {
      const changed = [...backlog.alerts.values(), ...step.changed];
      // A receiver with a backlog is served from there until it has caught up, which keeps the order.
      const behind = new Set(backlog.deliveries.map(({ receiver }) => receiver));
      const stored = step.deliveries.filter(({ receiver }) => !behind.has(receiver));
      const unstored = step.deliveries.filter(({ receiver }) => behind.has(receiver));
      await alerts.save(changed, stored, now).catch((error: unknown) => {
        backlog.add(step.changed, step.deliveries);
        throw error;
      });
      backlog.alerts.clear();
      backlog.add([], unstored);
      // As long as history, so that a timeline has both.
      await alerts.forgetBefore(now - KEPT_MS);
    }
    if (view) {
      await endAcknowledgements(
        new SilenceStore(store, clusterKey(view.snapshot.clusterId, name)),
        view,
        seen,
        state,
      );
    }
  };
}

/** An acknowledgement outlasts a brief absence of its finding, just as the alert does. */
async function endAcknowledgements(
  silences: SilenceStore,
  { findings }: ClusterView,
  seen: Observation,
  { open }: TrackerState,
): Promise<void> {
  const now = Date.now();
  const acknowledged = (await silences.inForce(now)).filter(({ hold }) => hold.type === 'acknowledged');
  if (acknowledged.length === 0) return;
  const lasting = new Set([...findings, ...open].map(findingKey));
  for (const stored of acknowledged) {
    if (!lasting.has(findingKey(stored)) && seen.sees(stored.group))
      await silences.end(stored.group, stored.kind, now);
  }
}
