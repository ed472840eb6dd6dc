import { startAlerting } from '@/lib/alerts/alerting';
import { startRecording } from '@/lib/history/recording';
import type { Runtime } from './runtime';

/** Resolves when what was under way has been put down safely. */
export type Stop = () => Promise<void>;

/** Starts all that the server does unasked. Alerts link to pages under `baseUrl`. */
export function startBackgroundWork(runtime: Runtime, baseUrl: string): Stop {
  const stops: Stop[] = [startRecording(runtime), startAlerting(runtime, baseUrl)];
  for (const { collector } of runtime.clusters.values()) collector.start();
  return async () => {
    for (const { collector } of runtime.clusters.values()) collector.stop();
    await Promise.all(stops.map((stop) => stop()));
  };
}
