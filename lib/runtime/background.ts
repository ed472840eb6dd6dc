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
  const { config, store, locks, database, log } = runtime;
  const clusters = [...runtime.clusters.values()].filter(({ can }) => can.watch);
  const stops: Stop[] = [
    startRecording({ clusters, intervalMs: config.interval, shared: locks !== null, log }),
    startPlanWorker(
      [...runtime.clusters.values()].map((cluster) => ({
        context: resetsOf({ runtime, cluster }),
        dueKey() {
          const { latest } = cluster.query;
          // Any replica could do it under the group's lock; one is enough to ask the brokers.
          return latest && cluster.collector.leads
            ? clusterKey(latest.snapshot.clusterId, cluster.name)
            : null;
        },
      })),
      log,
    ),
    startAlerting({ clusters, settings: config.alerts, store, locks, database, baseUrl, log }),
  ];
  for (const { name, collector } of clusters) {
    collector.onScan(async (assessment) => {
      if (assessment) await rememberGroups(collector.store, name, assessment.snapshot);
    });
  }
  for (const { collector } of runtime.clusters.values()) collector.start();
  return async () => {
    for (const { collector } of runtime.clusters.values()) collector.stop();
    await Promise.all(stops.map((stop) => stop()));
  };
}
