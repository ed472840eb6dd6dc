import { messageOf } from '@/lib/errors';
import type { Assessment } from '../assessment';
import type { Runtime } from '@/lib/runtime/runtime';
import { historyOf } from './tables/history';
import { Recorder } from './recorder';
import type { LagInTimeGauge } from './sampling';

/** Two names may be scanned by two replicas, which have to agree without a word. */
function firstNameOf({ clusters }: Runtime, { snapshot: { clusterId } }: Assessment): string | undefined {
  if (clusterId === null) return undefined;
  return [...clusters.values()].find(({ collector }) => collector.latest?.snapshot.clusterId === clusterId)
    ?.name;
}

/** Records every scan of every live cluster. Gives a function that waits for the write under way. */
export function startRecording(runtime: Runtime, gauge?: LagInTimeGauge): () => Promise<void> {
  const writes = new Map<string, Promise<void>>();
  // Two configured names may lead to one cluster, which is recorded once.
  const recordedAs = new Map<string, string>();

  for (const { name, source, collector } of runtime.clusters.values()) {
    if (source !== 'live') continue;
    const log = runtime.log.child({ cluster: name });
    let recorder: Recorder | undefined;
    let failing = false;

    const record = async (assessment: Assessment): Promise<void> => {
      const at = Date.now();
      const history = historyOf(collector.store, assessment.snapshot.clusterId, name);
      const owner = runtime.locks ? firstNameOf(runtime, assessment) : recordedAs.get(history.cluster);
      if ((owner ?? name) !== name) return;
      recordedAs.set(history.cluster, name);
      if (recorder?.history.cluster !== history.cluster) {
        recorder = new Recorder(history, runtime.config.interval, gauge);
      }
      const errors: unknown[] = [];
      await recorder.record(assessment, at).catch((error: unknown) => errors.push(error));
      // Also after a failure, since this is what frees space in a full database.
      await recorder.tidy(at).catch((error: unknown) => errors.push(error));
      if (errors.length > 0 && !failing) log.error({ cause: messageOf(errors[0]) }, 'cannot keep history');
      if (errors.length === 0 && failing) log.info('history is kept again');
      failing = errors.length > 0;
    };

    collector.onTerm(() => (recorder = undefined));
    collector.onScan((assessment) => {
      if (!assessment) return recorder?.missed();
      writes.set(name, record(assessment));
      return writes.get(name);
    });
  }
  return async () => void (await Promise.allSettled(writes.values()));
}
