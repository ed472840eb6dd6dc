import { Recorder } from '../../lib/monitor/history/recorder';
import type { LagInTimeGauge } from '../../lib/monitor/history/sampling';
import { aView } from './views';
import { NO_KNOWLEDGE } from '../../lib/model/knowledge';
import type { GroupState, Snapshot, TopicState } from '../../lib/model/snapshot';
import { historyOf } from '../../lib/monitor/history/tables/history';
import { openStore, type Store } from '../../lib/store/store';
import { aSnapshot } from './snapshots';

export const T0 = Date.UTC(2026, 2, 4, 9);

/** The time so many seconds after 2026-03-04 09:00:00 UTC. */
export const at = (seconds: number) => T0 + seconds * 1000;

interface Options {
  store?: Store;
  clusterId?: string;
  intervalMs?: number;
  gauge?: LagInTimeGauge;
}

/** Records made-up scans at made-up times, in a store of its own unless one is given. */
export async function aRecorder({
  store: given,
  clusterId = 'test-cluster',
  intervalMs = 10_000,
  gauge,
}: Options = {}) {
  const store = given ?? (await openStore('', 'memory'));
  const history = historyOf(store, clusterId, 'default');
  let recorder = new Recorder(history, intervalMs, gauge);
  return {
    store,
    history,
    missed: () => recorder.missed(),
    restart: () => void (recorder = new Recorder(history, intervalMs, gauge)),
    tidy: (seconds: number) => recorder.tidy(at(seconds)),
    async scan(seconds: number, topics: TopicState[], groups: GroupState[], rest: Partial<Snapshot> = {}) {
      const assessment = aView(aSnapshot(topics, groups, { scannedAt: at(seconds), ...rest }), NO_KNOWLEDGE);
      await recorder.record(assessment, at(seconds));
      await recorder.tidy(at(seconds));
      return assessment;
    },
  };
}
