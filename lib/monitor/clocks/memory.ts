import type { Track } from './track';
import { pace } from '@/lib/pace';
import { batches } from '../history/tables/history';
import type { TrackStore } from './table';

const SAVE_EVERY_MS = 300_000;
const SAVE_EVERY_MS_WITH_FINDINGS = 60_000;
const MOST_ROUTINE_BYTES = 8 * 1024 * 1024;
const ROUTINE_BYTES_PER_TRACK = 4096;
const TRACKS_PER_STATEMENT = 50;

/** What must not wait for the next routine save. A stopped group's commits are in it once they stand still. */
function essenceOf({
  phaseSince,
  liveAt,
  movedAt,
  seenAt,
  incidents,
  vanished,
  open,
  topics,
}: Track): string {
  const settled = liveAt !== seenAt && movedAt !== seenAt ? movedAt : null;
  const recorded = incidents.map(({ kind, lastAt }) => kind + lastAt);
  return [phaseSince, settled, vanished !== null, topics.size, recorded, open].join(' ');
}

/** Writes tracks to the store: at once when something has happened, and otherwise a share at each scan. */
export class Memory {
  readonly #saved = new Map<string, { at: number; essence: string }>();

  constructor(private readonly store: TrackStore) {}

  async load(groups?: readonly string[]): Promise<Map<string, Track>> {
    const tracks = await this.store.load(groups);
    for (const [id, track] of tracks)
      this.#saved.set(id, { at: track.seenAt ?? 0, essence: essenceOf(track) });
    return tracks;
  }

  async save(tracks: ReadonlyMap<string, Track>, now: number): Promise<void> {
    const forgotten = [...this.#saved.keys()].filter((id) => !tracks.has(id));
    await this.store.delete(forgotten);
    for (const id of forgotten) this.#saved.delete(id);

    for (const batch of batches(await this.#due(tracks, now), TRACKS_PER_STATEMENT)) {
      await this.store.save(batch);
      for (const [id, track] of batch) this.#saved.set(id, { at: now, essence: essenceOf(track) });
      await pace();
    }
  }

  async #due(tracks: ReadonlyMap<string, Track>, now: number): Promise<[string, Track][]> {
    const due: [string, Track][] = [];
    const routine: { entry: [string, Track]; at: number }[] = [];
    for (const entry of tracks) {
      await pace();
      const [id, track] = entry;
      const saved = this.#saved.get(id);
      const period = track.open.length > 0 ? SAVE_EVERY_MS_WITH_FINDINGS : SAVE_EVERY_MS;
      const eventful = track.incidents.length > 0 || track.vanished !== null;
      if (saved ? saved.essence !== essenceOf(track) : eventful) due.push(entry);
      else if (Math.abs(now - (saved?.at ?? 0)) >= period) routine.push({ entry, at: saved?.at ?? 0 });
    }
    let room = MOST_ROUTINE_BYTES;
    for (const { entry } of routine.sort((a, b) => a.at - b.at)) {
      if (room <= 0) break;
      due.push(entry);
      room -= [...entry[1].topics.values()].reduce(
        (sum, { bytes }) => sum + bytes.length,
        ROUTINE_BYTES_PER_TRACK,
      );
    }
    return due;
  }
}
