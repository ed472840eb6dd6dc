// Rule 2 has two sides. The seeded runs show that no forbidden write leaves; these show that the group's own
// commits refuse nothing, and where another tool's are told from them.
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import type { PlanRequestInput } from '@/lib/resets/plan/request';
import { openStore } from '@/lib/store/store';
import type { Commits } from './broker';
import { pass, World } from './world';

vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'], now: Date.UTC(2026, 2, 4) });
afterAll(() => void vi.useRealTimers());

const store = await openStore('', 'memory');
const REPLAY: Partial<PlanRequestInput> = { to: { mode: 'offset', offset: 10 } };

function aWorld(showsOffsetsTopic: boolean) {
  const world = new World(store, { requireApproval: false, showsOffsetsTopic }, () => undefined);
  onTestFinished(() => world.close());
  return world;
}

async function arm(world: World) {
  pass(1500);
  await world.apply('ana', 0, 'none', { whenStopped: true });
  pass(500);
}

async function armedOn(world: World, request = REPLAY) {
  world.setRunning(true);
  await world.preview('ana', request);
  await arm(world);
}

/** The blockers and the commits once the group has stopped. */
async function outcomeOf(world: World): Promise<[string[], Commits]> {
  world.setRunning(false);
  for (let look = 0; look < 2; look++) {
    await world.attend();
    pass(1500);
  }
  return [(await world.newest()).blockers.map(({ code }) => code), world.broker.commits];
}

test.each([true, false])('a member that commits backwards does not stop a replay (%s)', async (shows) => {
  const world = aWorld(shows);
  await armedOn(world);
  world.broker.commit(0, 35);
  await world.attend();
  expect(await outcomeOf(world)).toEqual([[], [10, 10]]);
});

test('but a skip that it has made larger is refused', async () => {
  const world = aWorld(true);
  await armedOn(world, {
    topics: [{ topic: 'orders', partitions: [0] }],
    to: { mode: 'offset', offset: 41 },
  });
  world.broker.commit(0, 35);
  await world.attend();
  expect(await outcomeOf(world)).toEqual([['skips-too-many'], [35, 60]]);
});

test('a move back between two members is somebody else’s', async () => {
  const world = aWorld(false);
  await armedOn(world);
  world.setRunning(false);
  world.resetByTool(0, 35);
  world.setRunning(true);
  await world.attend();
  expect(await outcomeOf(world)).toEqual([['commits-moved'], [35, 60]]);
});

test.each([null, 5])('a replay from the log start stands when a commit of %s reads on', async (commit) => {
  const world = aWorld(true);
  world.broker.logs[0]!.start = world.broker.logs[1]!.start = 10;
  world.broker.commits[0] = commit;
  await armedOn(world);
  world.consume(0, 20);
  expect(await outcomeOf(world)).toEqual([[], [10, 10]]);
});

test('a last commit in the middle of a scan is the member’s own', async () => {
  const world = aWorld(false);
  await armedOn(world);
  world.consume(0, 5);
  world.broker.duringScan = () => {
    world.consume(0, 5);
    world.setRunning(false);
  };
  await world.attend();
  expect(await outcomeOf(world)).toEqual([[], [10, 10]]);
});

test('a tool is seen to have moved a group that had long been stopped, and has started since', async () => {
  const world = aWorld(true);
  await world.preview('ana', REPLAY);
  pass(1500);
  world.resetByTool(0, 90);
  pass(1500);
  world.setRunning(true);
  await arm(world);
  expect(await outcomeOf(world)).toEqual([['commits-moved'], [90, 60]]);
});

test('a group that starts after the preview may read on, and start again', async () => {
  const world = aWorld(true);
  await world.preview('ana', REPLAY);
  for (const running of [true, false, true]) {
    pass(1500);
    world.setRunning(running);
    pass(1500);
    world.consume(0, 5);
  }
  await arm(world);
  expect(await outcomeOf(world)).toEqual([[], [10, 10]]);
});
