// A scene is a set of states that each consumer meets in one start, with the groups that hold their commits.
import { appendFileSync } from 'node:fs';
import { startKafka } from '../../../dev/kafka/cluster';
import { eventually, KafkaFixture, uniqueName } from '../../support/kafka';
import { randomStates } from './random-states';
import { commitAll, newRuns, type Run, type TestedClient } from './runs';
import { alike, fill, fixedStates, range, type State } from './states';

export interface Scene {
  kafka: KafkaFixture;
  states: State[];
  runs: Run[];
  /** The consumers subscribe by this, not by the topics' names. */
  pattern?: string;
  /** The groups do not exist, so only `check` has an answer. */
  newGroups?: boolean;
}

export async function staticScene(kafka: KafkaFixture, clients: TestedClient[]): Promise<Scene> {
  const states = (await Promise.all([fixedStates(kafka), randomStates(kafka)])).flat();
  const runs = newRuns(clients);
  await commitAll(kafka, runs, states);
  return { kafka, states, runs };
}

async function tenRecords(kafka: KafkaFixture, topic: string, partition = 0) {
  await fill(kafka, topic, 6, 4, partition);
  return { topic, partition, records: range(0, 10), firstRecent: 6 };
}

/** After the groups have committed, their topic gains a partition and their pattern gains a topic. */
export async function growthScene(kafka: KafkaFixture, clients: TestedClient[]): Promise<Scene> {
  const prefix = uniqueName('conformance');
  const topic = await kafka.createTopic(prefix);
  const known = { label: null, commit: { offset: 4 }, ...(await tenRecords(kafka, topic)) };
  const runs = newRuns(clients);
  await commitAll(kafka, runs, [known]);
  await kafka.addPartitions(topic, 2);
  const states = [
    known,
    { label: 'New partition, 0 to 9', ...(await tenRecords(kafka, topic, 1)) },
    {
      label: 'New topic under its pattern, 0 to 9',
      ...(await tenRecords(kafka, await kafka.createTopic(prefix))),
    },
  ];
  return { kafka, states, runs, pattern: `${prefix}-.*` };
}

export async function newGroupScene(kafka: KafkaFixture, clients: TestedClient[]): Promise<Scene> {
  const states = await alike(kafka, { 'New group, 0 to 9': undefined }, (topic) => tenRecords(kafka, topic));
  const runs = newRuns(clients).filter(({ settings }) => settings.policy !== undefined);
  return { kafka, states, runs, newGroups: true };
}

/** On a broker of its own, which lets commits expire within a minute and then restarts into a new leader epoch. */
export async function withRestartScene<Result>(
  clients: TestedClient[],
  play: (scene: Scene) => Promise<Result>,
) {
  const properties = { 'offsets.retention.minutes': 1, 'offsets.retention.check.interval.ms': 1000 };
  const cluster = await startKafka({ properties });
  const [before, kafka] = [new KafkaFixture(cluster.bootstrap), new KafkaFixture(cluster.bootstrap)];
  try {
    const runs = newRuns(clients);
    const expired = await alike(before, { 'Commit 4 has expired, 0 to 9': { offset: 4 } }, (topic) =>
      tenRecords(before, topic),
    );
    await commitAll(before, runs, expired);
    const epochs = await firstEpoch(before);
    const allGone = async () =>
      (await Promise.all(runs.map(({ group }) => before.commits(group)))).flat().length === 0;
    await eventually(allGone, 240_000);
    await before.close();

    // Later commits must outlast a slow run.
    appendFileSync(cluster.brokers[0]!.propertiesFile, 'offsets.retention.minutes=60\n');
    await cluster.brokers[0]!.restart();
    await secondEpoch(kafka, epochs);
    await commitAll(kafka, runs, epochs);
    return await play({ kafka, states: [...epochs, ...expired], runs });
  } finally {
    await Promise.all([before.close(), kafka.close()]);
    await cluster.stop();
  }
}

const PURGED = 'Epoch 0 ended at 20, log start 25; commit 28 in it';

/** A commit in epoch 0 past 20 is what a consumer holds after the log was truncated to 20 and written again. */
function firstEpoch(kafka: KafkaFixture): Promise<State[]> {
  const commits = {
    'Epoch 0 ended at 20; commit 15 in it': { offset: 15, leaderEpoch: 0 },
    'Epoch 0 ended at 20; commit 20 in it': { offset: 20, leaderEpoch: 0 },
    'Epoch 0 ended at 20; commit 25 in it': { offset: 25, leaderEpoch: 0 },
    'Epoch 0 ended at 20; commit 90 in it': { offset: 90, leaderEpoch: 0 },
    'Epoch 0 ended at 20; commit 5 in it': { offset: 5, leaderEpoch: 0 },
    [PURGED]: { offset: 28, leaderEpoch: 0 },
  };
  return alike(kafka, commits, async (topic, partition) => {
    await fill(kafka, topic, 20, 0, partition);
    return { records: range(0, 40), firstRecent: 30 };
  });
}

async function secondEpoch(kafka: KafkaFixture, states: State[]): Promise<void> {
  for (const state of states) {
    const start = state.label === PURGED ? 25 : 10;
    await eventually(() => kafka.logOffsets(state.topic));
    await fill(kafka, state.topic, 10, 10, state.partition);
    await kafka.deleteRecords(state.topic, start, state.partition);
    state.records = range(start, 40);
  }
}
