import type { ScanListener } from '@/lib/collector/collector';
import type { Assessment } from '@/lib/offsets/assessment';
import { findingKey } from '@/lib/offsets/findings/finding';
import { clusterKey } from '@/lib/store/cluster-key';
import type { Stop } from '@/lib/runtime/background';
import type { Cluster } from '@/lib/runtime/cluster';
import type { Runtime } from '@/lib/runtime/runtime';
import { AlertStore } from '@/lib/store/alerts';
import { HoldStore } from '@/lib/store/holds';
import { compare } from '@/lib/text/words';
import { observe, type Observation } from './conditions';
import { Sender } from './sender';
import { track, trackerState, type TrackerState } from './tracker';

/** As long as history, so that a timeline has both. */
const KEPT_MS = 30 * 86_400_000;

/** Alerts are tracked with no receivers too: the timeline lists them, and their clearing ends acknowledgements. */
export function startAlerting(runtime: Runtime, baseUrl: string): Stop {
  const { config, store, log } = runtime;
  const live = [...runtime.clusters.values()].filter(({ source }) => source === 'live');
  for (const cluster of live) cluster.collector.onScan(alertListener(runtime, cluster));

  const context = { alerts: new AlertStore(store), clusters: live.map(({ name }) => name), baseUrl, log };
  const stopping = new AbortController();
  const running = config.alerts.receivers.map((receiver) =>
    new Sender(receiver, context).run(stopping.signal),
  );
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}

function alertListener({ config, store }: Runtime, { name, collector }: Cluster): ScanListener {
  const alerts = new AlertStore(store);
  let state: TrackerState | undefined;
  return async (assessment) => {
    const now = Date.now();
    state ??= trackerState((await alerts.open(name)).sort((a, b) => compare(a.openedAt, b.openedAt)));
    const seen = observe(name, assessment, collector.health);
    const step = track(state, seen, config.alerts, now);
    if (step.changed.length > 0) await alerts.save(step.changed, step.deliveries, now);
    // Only once it is stored, so that what a failing database missed is tried again at the next scan.
    state = step.state;
    if (step.changed.length > 0) await alerts.forgetBefore(now - KEPT_MS);
    if (assessment) {
      await endAcknowledgements(
        new HoldStore(store, clusterKey(assessment.snapshot.clusterId, name)),
        assessment,
        seen,
        state,
      );
    }
  };
}

/** An acknowledgement outlasts a brief absence of its finding, just as the alert does. */
async function endAcknowledgements(
  holds: HoldStore,
  { findings }: Assessment,
  seen: Observation,
  { open }: TrackerState,
): Promise<void> {
  const now = Date.now();
  const acknowledged = (await holds.inForce(now)).filter(({ hold }) => hold.type === 'acknowledged');
  if (acknowledged.length === 0) return;
  const lasting = new Set([...findings, ...open].map(findingKey));
  for (const stored of acknowledged) {
    if (!lasting.has(findingKey(stored)) && seen.sees(stored.group))
      await holds.end(stored.group, stored.kind, now);
  }
}
