import { setTimeout as sleep } from 'node:timers/promises';
import type { ScanListener } from '@/lib/monitor/collector';
import { KEPT_MS } from '@/lib/monitor/history/tiers';
import type { Assessment } from '@/lib/monitor/assessment';
import { findingKey } from '@/lib/monitor/findings/finding';
import { POLL_MS } from '@/lib/monitor/replicas/replica';
import { clusterKey } from '@/lib/store/cluster-key';
import type { Stop } from '@/lib/runtime/background';
import type { Cluster } from '@/lib/runtime/cluster';
import type { Runtime } from '@/lib/runtime/runtime';
import { AlertStore } from './table';
import { SilenceStore } from '@/lib/monitor/silences/table';
import { compare } from '@/lib/text/words';
import { observe, type Observation } from './conditions';
import { DatabaseWatch } from './database-watch';
import { Backlog } from './outbox';
import { SenderLock } from './sender-lock';
import { Sender } from './sender';
import { track, trackerState, type TrackerState } from './tracker';

/** Alerts are tracked with no receivers too: the timeline lists them, and their clearing ends acknowledgements. */
export function startAlerting(runtime: Runtime, baseUrl: string): Stop {
  const { config, store, log } = runtime;
  const live = [...runtime.clusters.values()].filter(({ source }) => source === 'live');
  const database = new DatabaseWatch(runtime);
  const backlogs = live.map((cluster) => {
    const backlog = new Backlog(() => cluster.collector.leads);
    cluster.collector.onScan(alertListener(runtime, cluster, backlog));
    return backlog;
  });

  const senderLock = new SenderLock(store, runtime.locks);
  const context = {
    alerts: new AlertStore(store),
    senderLock,
    backlogs: [database.backlog, ...backlogs],
    clusters: live.map(({ name }) => name),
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
    ...config.alerts.receivers.map((receiver) => new Sender(receiver, context).run(stopping.signal)),
  ];
  // Whatever keeps us from claiming it shows in the database's health.
  if (config.alerts.receivers.length > 0)
    running.push(every(() => senderLock.claim().catch(() => undefined)));
  return async () => {
    stopping.abort();
    await Promise.all(running);
    await senderLock.release();
  };
}

function alertListener({ config }: Runtime, { name, collector }: Cluster, backlog: Backlog): ScanListener {
  const { store } = collector;
  const alerts = new AlertStore(store);
  let state: TrackerState | undefined;
  collector.onTerm(() => {
    state = undefined;
    backlog.clear();
  });
  return async (assessment) => {
    const now = Date.now();
    state ??= trackerState((await alerts.open(name)).sort((a, b) => compare(a.openedAt, b.openedAt)));
    const seen = observe(name, assessment, collector.health);
    const step = track(state, seen, config.alerts, now);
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
    if (assessment) {
      await endAcknowledgements(
        new SilenceStore(store, clusterKey(assessment.snapshot.clusterId, name)),
        assessment,
        seen,
        state,
      );
    }
  };
}

/** An acknowledgement outlasts a brief absence of its finding, just as the alert does. */
async function endAcknowledgements(
  silences: SilenceStore,
  { findings }: Assessment,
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
