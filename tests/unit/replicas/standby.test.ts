import { expect, test } from 'vitest';
import type { Scanner } from '@/lib/monitor/collector';
import { Standby } from '@/lib/monitor/replicas/standby';
import { openStore, type Store } from '@/lib/store/store';
import { GroupStateStore } from '@/lib/monitor/clocks/table';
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
  await new GroupStateStore(store, 'test-cluster').save([...sim.states]);
  const standby = new Standby('shop', store);
  await standby.prepare(published);
  await store.destroy();

  let own!: Store;
  await standby.scanner((memory) => ((own = memory), {} as Scanner));
  sim.restart(await new GroupStateStore(own, 'test-cluster').load());
  expect((await sim.scan()).findings).toMatchObject([{ kind: 'skipped', lost: 900n }]);
});
