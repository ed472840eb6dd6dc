import type { Logger } from 'pino';
import { messageOf } from '@/lib/errors';
import type { Assessment } from '../assessment';
import type { CollectorControls } from '../collector';
import type { ClusterQuery } from '../query';
import { historyOf } from './tables/history';
import { Recorder } from './recorder';
import type { LagInTimeGauge } from './sampling';

export interface RecordingSetup {
  /** The live ones. */
  clusters: readonly { name: string; query: ClusterQuery; collector: CollectorControls }[];
  intervalMs: number;
  /** Other replicas share the store. */
  shared: boolean;
  log: Logger;
}

/** Two names may be scanned by two replicas, which have to agree without a word. */
function firstNameOf(
  { clusters }: RecordingSetup,
  { snapshot: { clusterId } }: Assessment,
): string | undefined {
  if (clusterId === null) return undefined;
  return clusters.find(({ query }) => query.latest?.snapshot.clusterId === clusterId)?.name;
}

const oldestUnread: LagInTimeGauge = ({ clocks }) =>
  clocks?.oldestUnread ? { atLeastMs: clocks.oldestUnread.minMs, atMostMs: clocks.oldestUnread.maxMs } : null;

/** Records every scan of these clusters. Gives a function that waits for the write under way. */
export function startRecording(setup: RecordingSetup): () => Promise<void> {
  const writes = new Map<string, Promise<void>>();
  // Two configured names may lead to one cluster, which is recorded once.
  const recordedAs = new Map<string, string>();

  for (const { name, collector } of setup.clusters) {
    const log = setup.log.child({ cluster: name });
    let recorder: Recorder | undefined;
    let failing = false;

    const record = async (assessment: Assessment): Promise<void> => {
      const at = Date.now();
      const history = historyOf(collector.store, assessment.snapshot.clusterId, name);
      const owner = setup.shared ? firstNameOf(setup, assessment) : recordedAs.get(history.cluster);
      if ((owner ?? name) !== name) return;
      recordedAs.set(history.cluster, name);
      if (recorder?.history.cluster !== history.cluster) {
        recorder = new Recorder(history, setup.intervalMs, oldestUnread);
      }
      const errors: unknown[] = [];
      await recorder.record(assessment, at).catch((error: unknown) => errors.push(error));
      // Also after a failure, since this is what frees space in a full database.
      await recorder.tidy(at).catch((error: unknown) => errors.push(error));
      if (errors.length > 0 && !failing) log.error({ cause: messageOf(errors[0]) }, 'cannot keep history');
      if (errors.length === 0 && failing) log.info('history is kept again');
      failing = errors.length > 0;
    };

    collector.onLead(() => (recorder = undefined));
    collector.onScan((assessment) => {
      if (!assessment) return recorder?.missed();
      writes.set(name, record(assessment));
      return writes.get(name);
    });
  }
  return async () => void (await Promise.allSettled(writes.values()));
}
