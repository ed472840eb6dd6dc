import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { viewOf } from '@/lib/resets/plan/show';
import { loadPlan } from '@/lib/resets/tables/plans';
import { openStore } from '@/lib/store/store';
import { pass, World } from './world';

vi.mock('node:timers/promises', () => ({
  setTimeout: async (ms: number) => void vi.setSystemTime(Date.now() + ms * 4),
}));
vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'], now: Date.UTC(2026, 2, 4) });
afterAll(() => void vi.useRealTimers());

const store = await openStore('', 'memory');

test.each([
  [1, 'applied', [], null],
  [61, 'refused', ['approval-expired'], [70, 80]],
])(
  'a rename that another finishes %d minutes later is %s in their name',
  async (minutes, status, codes, left) => {
    const world = new World(store, { requireApproval: true, showsOffsetsTopic: true }, () => undefined);
    onTestFinished(() => world.close());
    world.broker.oldCommits = [70, 80];
    await world.preview('ana', { topics: [], to: { mode: 'group', group: 'old', rename: true } });
    await world.approve(0);
    await world.apply('ana', 0, 'request late', { whenStopped: false });
    world.deliverLate();
    await world.attend();
    expect(await world.newest()).toMatchObject({ status: 'applied', followUp: null });

    pass(minutes * 60_000);
    await world.apply('ben', 0, 'none', { whenStopped: false });
    const deletion = viewOf((await loadPlan(store, (await world.newest()).followUp!))!);
    expect(deletion).toMatchObject({ status, requestedBy: 'ben', blockers: codes.map((code) => ({ code })) });
    expect(world.broker.oldCommits).toEqual(left);
  },
);
