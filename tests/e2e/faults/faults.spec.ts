// No test reloads its page: whatever it shows after a fault, it got by itself.
import type { Page } from '@playwright/test';
import { getPlan, listAudit } from '../../../lib/api/plans';
import { eventually, uniqueName } from '../../support/kafka';
import { API, type RelayedRequest } from '../../support/kafka-relay';
import { cliJson } from '../../support/offsetscope';
import { apply, submit } from '../reset/workbench';
import { test as base, expect } from '../support/fixtures';
import { COMMITTED, END, EXPOSED, MOVING, startScene, STOPPED, type Scene } from './scene';
import { startWitness, type Witness } from './witness';

const test = base.extend<object, { scene: Scene; witness: Witness }>({
  scene: [
    async ({}, use) => {
      const scene = await startScene();
      await use(scene);
      await scene.stop();
    },
    { scope: 'worker', timeout: 600_000 },
  ],
  witness: [
    async ({ scene }, use) => {
      // Longer than any request is held.
      const witness = await startWitness(scene.bootstrap, '20s');
      await use(witness);
      await witness.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  server: [({ witness }, use) => use(witness.server), { scope: 'worker' }],
});

/** The first bootstrap server, so the one that is asked for metadata. */
const FIRST = 3;
const SLOW = { timeout: 180_000 };
const never = new Promise(() => undefined);
const lagOn = (page: Page) => page.getByRole('group', { name: 'Lag', exact: true });
const banner = (page: Page, words: RegExp) => page.getByRole('status').filter({ hasText: words });

async function openGroup(page: Page, id: string) {
  await page.goto(`/group?id=${id}`);
  await expect(lagOn(page)).toContainText('3,600');
}

async function expectWhole(page: Page) {
  await expect(lagOn(page)).toContainText('3,600', SLOW);
  await expect(lagOn(page)).not.toContainText('partial');
  await expect(banner(page, /Stale|Partial/)).toHaveCount(0, SLOW);
}

test.afterEach(async ({ scene, witness }) => {
  Object.assign(scene.hooks, { beforeRequest: undefined, onResponse: undefined });
  await witness.scans(2);
  expect(witness.lies()).toEqual([]);
  await expect.poll(witness.openAlerts, SLOW).toEqual([]);
});

test('the coordinator moves during a scan', async ({ page, scene, witness }) => {
  const group = STOPPED[0]!;
  await scene.moveCoordinator(group, 1);
  await openGroup(page, group);
  const from = scene.relay.requests.length;
  await scene.during(
    (apiKey, { broker, bytes }) => apiKey === API.OffsetFetch && broker === 1 && bytes.includes(group),
    () => scene.moveCoordinator(group, 2),
  );
  await witness.scans(1);
  expect(scene.relay.requests.slice(from).map(({ apiKey }) => apiKey)).toContain(API.FindCoordinator);
  await expectWhole(page);
});

test('a first scan misses no group that moves between two listings', async ({ scene }) => {
  const group = STOPPED[0]!;
  await scene.moveCoordinator(group, 2);
  const { address, held } = await scene.ownRelay(
    (apiKey, { broker }) => apiKey === API.ListGroups && broker === 2,
    () => scene.moveCoordinator(group, 1),
  );
  const { groups } = await cliJson(['describe', '--bootstrap-server', address]);
  await held;
  expect(groups.map(({ id }) => id)).toEqual([...STOPPED, ...MOVING, EXPOSED].sort());
});

test("the coordinator moves during an apply, and the record is what Kafka's tool shows", async ({
  page,
  scene,
  server,
}) => {
  const [group, topic] = [uniqueName('moved'), scene.orders];
  await scene.asAdmin((kafka) =>
    kafka.commit(
      group,
      [0, 1, 2].map((partition) => ({ topic, partition, offset: COMMITTED })),
    ),
  );
  const from = await scene.coordinatorOf(group);
  const to = (from % 3) + 1;
  await page.goto(`/reset?group=${group}&mode=latest`);
  const moved = scene.during(
    (apiKey) => apiKey === API.OffsetCommit,
    () => scene.moveCoordinator(group, to),
  );
  await submit(page, group);
  await moved;
  // A coordinator that is unloaded says NOT_COORDINATOR also for a write that it has appended.
  await expect(page.getByText('Unsettled: the write was sent, and is not confirmed')).toBeVisible();
  await expect(page.getByText(/NOT_COORDINATOR.*Kafka held 18,800/).first()).toBeVisible();
  await page.getByRole('link', { name: 'Preview again' }).click();
  await apply(page, group);
  await expect(page.getByText('Applied: 3 partitions written and read back')).toBeVisible();

  const commits = scene.relay.requests.filter(({ apiKey }) => apiKey === API.OffsetCommit);
  expect(commits.map(({ broker }) => broker)).toEqual([from, to]);
  const table = await scene.asAdmin((kafka) => kafka.tool('consumer-groups', '--describe', '--group', group));
  const shown = [...table.matchAll(new RegExp(`${topic} +(\\d) +(\\d+)`, 'g'))]
    .map(([, partition, offset]) => ({ partition: Number(partition), readBack: BigInt(offset!) }))
    .sort((a, b) => a.partition - b.partition);
  expect(shown.map(({ readBack }) => Number(readBack))).toEqual([END, END, END]);
  const { entries } = await server.api(listAudit, { cluster: 'default', query: { group } });
  expect(entries).toMatchObject([{ status: 'applied' }, { status: 'partial', unsettled: true }]);
  const plan = await server.api(getPlan, { cluster: 'default', id: entries[0]!.planId });
  expect(plan.changes).toMatchObject(shown);
});

test('a topic is deleted during a scan', async ({ page, scene, witness }) => {
  const [group, topic] = await scene.onDoomedTopic();
  await witness.scans(2);
  await page.goto(`/group?id=${group}`);
  await expect(lagOn(page)).toContainText('3,640');
  await scene.during(
    (apiKey, { bytes }) => apiKey === API.ListOffsets && bytes.includes(topic),
    () => scene.asAdmin((kafka) => kafka.deleteTopic(topic)),
  );
  await expectWhole(page);
  await expect(page.getByRole('main')).not.toContainText(topic);
});

test('a broker that never answers hides nothing else, and holds up neither scans nor a stop', async ({
  page,
  scene,
  witness,
}) => {
  await scene.moveCoordinator(EXPOSED, 2);
  await openGroup(page, EXPOSED);
  const patient = await startWitness(scene.bootstrap, '1h');
  scene.hooks.beforeRequest = (_, { broker }) => (broker === FIRST ? never : undefined);

  await expect(banner(page, /Stale: .* taking longer than usual/)).toBeVisible();
  await expect(banner(page, /Partial/)).toContainText(/broker 3 did not list.*did not answer/, SLOW);
  await expect(lagOn(page)).toContainText('partial 2,400');

  const from = scene.relay.requests.length;
  await witness.scans(4);
  const waits = scene.relay.requests.slice(from).filter(({ broker }) => broker === FIRST);
  expect(waits.length, 'a scan no longer waits out a time-out').toBeLessThan(4);

  expect(await patient.health()).toMatchObject({ status: 'stale', error: null });
  expect(await patient.stop()).toBe(0);
  scene.hooks.beforeRequest = undefined;
  await expectWhole(page);
  expect(witness.alerts().map(({ kind }) => kind)).toContain('cluster-partial');
});

test('a broker that has missed a change of coordinator is not believed', async ({ page, scene, witness }) => {
  const group = MOVING[0]!;
  await scene.moveCoordinator(group, FIRST);
  await openGroup(page, STOPPED[0]!);
  const answers = new Map<string, Buffer>();
  const question = ({ broker, apiKey, bytes }: RelayedRequest) =>
    `${broker} ${apiKey} ${bytes.toString('hex')}`;
  scene.hooks.onResponse = (_, body, request) => {
    if (request.broker === FIRST) answers.set(question(request), body);
    return body;
  };
  await witness.scans(2);
  scene.hooks.onResponse = undefined;
  const then = witness.highestCommitOf(group);
  await scene.moveCoordinator(group, 2);
  await witness.scans(2);
  await eventually(() => witness.highestCommitOf(group) > then + 10n);

  // As a broker answers when it wakes from a long pause, before it has heard from the controller.
  scene.hooks.onResponse = (_, body, request) => answers.get(question(request)) ?? body;
  await expect(banner(page, /Partial/)).toContainText('its answers are out of date');
  await witness.scans(2);
  scene.hooks.onResponse = undefined;
  await expectWhole(page);
});

test('a broker is killed, and comes back', async ({ page, scene }) => {
  const broker = scene.cluster.brokers[2]!;
  await scene.moveCoordinator(EXPOSED, broker.id);
  await openGroup(page, EXPOSED);
  await broker.kill();
  await expect(banner(page, /Partial/)).toContainText('broker 3');
  // The group has a new coordinator, and scratch-2 no other copy.
  await expect(lagOn(page)).toContainText('partial 2,400', SLOW);
  await expect(page.getByRole('main')).toContainText('The partition has no leader', SLOW);
  await broker.start();
  await expectWhole(page);
  await scene.untilInSync();
});

test('the whole cluster goes down, and comes back', async ({ page, scene, witness }) => {
  await openGroup(page, STOPPED[0]!);
  await Promise.all(scene.cluster.brokers.map((broker) => broker.kill()));
  await expect(banner(page, /Stale: these numbers are from .* UTC/)).toContainText(
    scene.bootstrap.split(',')[0]!,
  );
  await expect(lagOn(page)).toContainText('3,600');
  await expect.poll(witness.openAlerts).toContain('cluster-unreachable');

  const started = Promise.all(scene.cluster.brokers.map((broker) => broker.start()));
  await test.step('meanwhile the page loses the server too', async () => {
    await page.route('**/api/**', (route) => route.abort('connectionrefused'));
    await expect(page.getByText('This page is not being refreshed')).toBeVisible();
    await expect(lagOn(page)).toContainText('3,600');
    await page.unrouteAll();
    await expect(page.getByText('This page is not being refreshed')).toBeHidden();
  });
  await started;
  await expectWhole(page);
  const reached = MOVING.map(witness.highestCommitOf);
  await eventually(() => MOVING.every((group, index) => witness.highestCommitOf(group) > reached[index]!));
});
