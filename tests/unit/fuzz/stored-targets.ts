import { sql } from 'kysely';
import { lastSeenCommits, nothingSeen, TopicDraft } from '@/lib/monitor/clocks/last-seen';
import { newGroupState } from '@/lib/monitor/clocks/group-state';
import { openStore } from '@/lib/store/store';
import { GroupStateStore } from '@/lib/monitor/clocks/table';
import { scratchDir } from '@/tests/support/offsetscope';
import type { Target } from './mutations';

export const storedTargets: Record<string, () => Promise<Target>> = {
  /** A damaged row may not stop the scans, so loading never throws. */
  async tracks() {
    const store = await openStore(scratchDir(), 'if-present');
    const tracks = new GroupStateStore(store, 'cluster');
    const draft = new TopicDraft(nothingSeen('id'), [undefined, { logStart: 0n, end: 9n, seenAt: 1000 }]);
    draft.set(1, {
      offset: 5n,
      movedAfter: null,
      waitingSince: 1000,
      largestStep: 0,
      goneAt: null,
      markers: 0,
      uncommitted: false,
    });
    await tracks.save([
      ['billing', { ...newGroupState(1000), topics: new Map([['orders', draft.finish()!]]) }],
    ]);
    const { rows } = await sql<{ track: string }>`select track from group_tracks`.execute(store);
    return {
      samples: rows.map(({ track }) => track),
      async read(input) {
        await sql`update group_tracks set track = ${input.toString()}`.execute(store);
        const loaded = [...(await tracks.load()).values()];
        return loaded.flatMap(({ topics }) =>
          [...topics.values()].map((topic) => [...lastSeenCommits(topic)]),
        );
      },
    };
  },
};
