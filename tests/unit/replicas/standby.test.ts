import { expect, test } from 'vitest';
import type { ClusterReader } from '@/lib/monitor/reader';
import { applyHolds, withHoldsAfresh } from '@/lib/monitor/silences/apply';
import { Standby } from '@/lib/monitor/replicas/standby';
import { SilenceStore } from '@/lib/monitor/silences/table';
import { openStore, type Store } from '@/lib/store/store';
import { TrackStore } from '@/lib/monitor/clocks/table';
import { fill, Simulation } from '@/tests/support/simulation';

/** `etl` is 600 offsets before the log's start. */
async function aGap() {
  const sim = new Simulation();
  const [log] = sim.topic('orders');
  fill(log, 100, 10);
  log.start = 700;
  const group = sim.group('etl', { orders: [100] }, { profile: { policy: 'latest' } });
  await sim.scan();
  return { sim, group, store: await openStore('', 'memory') };
}

test('a skip on record stays in sight when a follower has to scan for itself', async () => {
  const { sim, group, store } = await aGap();
  Object.assign(group, { commits: { orders: [1000] }, members: ['m'] });
  const published = await sim.scan();
  await new TrackStore(store, 'test-cluster').save([...sim.watcher.tracks]);
  const standby = new Standby('shop', store);
  await standby.prepare(published);
  await store.destroy();

  let own!: Store;
  await standby.reader((memory) => ((own = memory), {} as ClusterReader));
  sim.restart(await new TrackStore(own, 'test-cluster').load());
  expect((await sim.scan()).findings).toMatchObject([{ kind: 'skipped', lost: 900n }]);
});

test("holds are placed and lifted on another replica's assessment", async () => {
  const { sim, store } = await aGap();
  const at = '2026-03-04T09:00:00.000Z';
  const hold = { type: 'acknowledged', by: 'ana', reason: 'known', at, until: null } as const;
  const { group, kind, severity, since = null } = sim.latest.findings[0]!;
  const stored = { group, kind, severity, since, hold };

  const lifted = await withHoldsAfresh(applyHolds(sim.latest, [stored]), 'shop', store);
  expect([lifted.findings, lifted.groups]).toEqual([sim.latest.findings, sim.latest.groups]);
  await new SilenceStore(store, 'test-cluster').place(stored);
  const placed = await withHoldsAfresh(lifted, 'shop', store);
  expect(placed.groups.get('etl')!.findings).toContainEqual(expect.objectContaining({ kind, hold }));
});
