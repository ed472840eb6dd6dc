import { startAlerting } from '@/lib/alerts/alerting';
import { startRecording } from '@/lib/monitor/history/recording';
import { rememberGroups } from '@/lib/profiles/first-seen';
import { startPlanWorker } from '@/lib/resets/worker';
import { clusterKey } from '@/lib/store/cluster-key';
import { resetsOf } from './resets';
import type { Runtime } from './runtime';

/** Resolves when what was under way has been put down safely. */
export type Stop = () => Promise<void>;

/** Starts all that the server does unasked. Alerts link to pages under `baseUrl`. */
export function startBackgroundWork(runtime: Runtime, baseUrl: string): Stop {
  const stops: Stop[] = [
    startRecording(runtime, ({ clocks }) =>
      clocks?.oldestUnread
        ? { atLeastMs: clocks.oldestUnread.minMs, atMostMs: clocks.oldestUnread.maxMs }
        : null,
    ),
    startPlanWorker(
      [...runtime.clusters.values()].map((cluster) => ({
        context: resetsOf({ runtime, cluster }),
        dueKey() {
          const { latest, leads } = cluster.collector;
          // Any replica could do it under the group's lock; one is enough to ask the brokers.
          return latest && leads ? clusterKey(latest.snapshot.clusterId, cluster.name) : null;
        },
      })),
      runtime.log,
    ),
    startAlerting(runtime, baseUrl),
  ];
  for (const { name, source, collector } of runtime.clusters.values()) {
    if (source === 'live') collector.onScan(rememberGroups(collector.store, name));
    collector.start();
  }
  return async () => {
    for (const { collector } of runtime.clusters.values()) collector.stop();
    await Promise.all(stops.map((stop) => stop()));
  };
}
