import type { ClusterReader } from '../reader';
import type { Assessment } from '../assessment';
import type { Track } from '../clocks/track';
import { findingKey } from '../findings/finding';
import { clusterKey } from '@/lib/store/cluster-key';
import { batches } from '../history/tables/history';
import { silencesInForce, savedProfiles, savedFirstSeen } from '@/lib/profiles/last-seen';
import { openStore, type Store } from '@/lib/store/store';
import { TrackStore } from '../clocks/table';

const MOST_TRACKS = 500;
const TRACKS_AT_ONCE = 50;
const RELOAD_MS = 60_000;

/** What a replica that follows keeps at hand, in order to scan for itself should the database fail. */
export class Standby {
  #kept: { key: string; findings: string; at: number; tracks: Map<string, Track> } | null = null;

  constructor(
    private readonly name: string,
    private readonly store: Store,
  ) {}

  /** Keeps the past of the groups with the worst findings, so that a loss on record stays in sight. */
  async prepare({ snapshot, findings }: Assessment): Promise<void> {
    const key = clusterKey(snapshot.clusterId, this.name);
    await savedProfiles(this.store, key);
    await silencesInForce(this.store, key);
    const worst = findings.slice(0, MOST_TRACKS);
    const wanted = worst.map(findingKey).sort().join();
    const kept = this.#kept;
    if (kept?.key === key && kept.findings === wanted && Date.now() - kept.at < RELOAD_MS) return;
    await savedFirstSeen(this.store, key);
    const tracks = await new TrackStore(this.store, key).load([...new Set(worst.map(({ group }) => group))]);
    this.#kept = { key, findings: wanted, at: Date.now(), tracks };
  }

  /** A reader whose memory is its own, and begins with what was kept. */
  async reader(readerOn: (store: Store) => ClusterReader): Promise<ClusterReader> {
    const store = await openStore('', 'memory');
    const { key = '', tracks = [] } = this.#kept ?? {};
    for (const batch of batches([...tracks], TRACKS_AT_ONCE)) await new TrackStore(store, key).save(batch);
    return readerOn(store);
  }
}
