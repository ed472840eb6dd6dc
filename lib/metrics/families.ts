import type { Health } from '@/lib/api/clusters';
import type { Assessment } from '@/lib/monitor/assessment';
import type { Runtime } from '@/lib/runtime/runtime';
import { AlertStore } from '@/lib/alerts/table';
import { acrossClusters, type Family, type Sample } from './exposition';
import { KAFKA_EXPORTER } from './kafka-exporter';
import { LAG_EXPORTER } from './lag-exporter';
import { COLLECTOR_GAUGES, GROUP_GAUGES, POLL_TIME, type CollectorState } from './own';
import { SOURCE_GAUGES } from './sources';

const GRACE_MS = 30_000;

/** A scan that hangs has not failed yet, but what it left behind is as stale as if it had. */
function isFresh({ error, scannedAt, scanMs, intervalMs }: Health, now: number): boolean {
  if (error || !scannedAt) return false;
  return now - Date.parse(scannedAt) <= 2 * (intervalMs + (scanMs ?? 0)) + GRACE_MS;
}

export async function metricFamilies(runtime: Runtime, now: number): Promise<Family[]> {
  const collectors = new Map<string, CollectorState>();
  const scans = new Map<string, Assessment>();
  for (const { name, source, collector } of runtime.clusters.values()) {
    const { health, latest } = collector;
    const fresh = source === 'live' && isFresh(health, now);
    collectors.set(name, { ...health, fresh });
    if (fresh && latest) scans.set(name, latest);
  }
  const { kafkaExporter, kafkaLagExporter } = runtime.config.metrics;
  return [
    ...acrossClusters(COLLECTOR_GAUGES, collectors),
    await undeliveredAlerts(runtime),
    ...acrossClusters(GROUP_GAUGES, scans),
    ...acrossClusters(SOURCE_GAUGES, scans),
    ...acrossClusters(kafkaExporter ? KAFKA_EXPORTER : [], scans),
    ...acrossClusters(kafkaLagExporter ? LAG_EXPORTER : [], scans),
    ...acrossClusters(kafkaLagExporter ? [POLL_TIME] : [], collectors),
  ];
}

async function undeliveredAlerts({ config, store }: Runtime): Promise<Family> {
  const alerts = new AlertStore(store);
  const samples = config.alerts.receivers.map(
    // A failing database makes this one series unknown, and no more.
    async ({ name }): Promise<Sample> => [
      { receiver: name },
      await alerts.countWaiting(name).catch(() => null),
    ],
  );
  return {
    name: 'offsetscope_undelivered_alerts',
    help: 'Notifications that a receiver has not accepted yet.',
    samples: await Promise.all(samples),
  };
}
