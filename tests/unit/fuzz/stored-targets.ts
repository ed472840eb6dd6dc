import { sql } from 'kysely';
import { Sights } from '@/lib/monitor/clocks/sights';
import { newTrack } from '@/lib/monitor/clocks/track';
import { openStore } from '@/lib/store/store';
import { TrackStore } from '@/lib/monitor/clocks/table';
import { scratchDir } from '@/tests/support/offsetscope';
import type { Target } from './mutations';

export const storedTargets: Record<string, () => Promise<Target>> = {
  /** A damaged row may not stop the scans, so loading never throws. */
  async tracks() {
    const store = await openStore(scratchDir(), 'if-present');
    const tracks = new TrackStore(store, 'cluster');
    await tracks.save([
      ['billing', { ...newTrack(1000), topics: new Map([['orders', Sights.empty('id', 2)]]) }],
    ]);
    const { rows } = await sql<{ track: string }>`select track from group_tracks`.execute(store);
    return {
      samples: rows.map(({ track }) => track),
      async read(input) {
        await sql`update group_tracks set track = ${input.toString()}`.execute(store);
        const loaded = [...(await tracks.load()).values()];
        return loaded.flatMap(({ topics }) => [...topics.values()].map((sights) => [...sights.entries()]));
      },
    };
  },
};
