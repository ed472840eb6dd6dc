import { expect, test } from 'vitest';
import { fill, MINUTE, Simulation } from '@/tests/support/simulation';

/** One group reads on, one skips over a gap, and one is deleted. */
async function eventful() {
  const sim = new Simulation();
  const [log] = sim.topic('orders', 1, { bytes: 2 ** 30 });
  fill(log, 100, 10);
  log.start = 700;
  const live = sim.group('live', { orders: [800] }, { members: ['m'] });
  const skipper = sim.group('skipper', { orders: [100] }, { profile: { policy: 'latest' } });
  sim.group('deleted', { orders: [900] });
  await sim.run(MINUTE);
  const change = () => {
    log.append(10, sim.now);
    live.commits.orders![0]! += 5;
    skipper.commits.orders = [log.end];
    sim.groups.delete('deleted');
  };
  return { sim, change, live };
}

test('a scan changes neither the assessment nor the state before it, and both are plain data', async () => {
  const { sim, change } = await eventful();
  const before = [sim.assessment, sim.states];
  const copy = structuredClone(before);
  await sim.run(MINUTE, change);
  expect(sim.kinds()).toEqual(['commits-vanished', 'skipped']);
  expect(before).toStrictEqual(copy);
});

test('judging a scan again takes in a new profile, asks the brokers nothing and sees no move twice', async () => {
  const { sim, change, live } = await eventful();
  await sim.run(10_000, change);
  const [{ assessment, states }, asked] = [sim, { ...sim.asked }];
  expect(await sim.monitor.rejudge()).toEqual(assessment);
  expect([sim.states, sim.asked]).toEqual([states, asked]);

  live.profile.owner = 'payments';
  expect((await sim.monitor.rejudge())!.groups.get('live')!.owner).toBe('payments');
});
