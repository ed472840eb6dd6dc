// States of one partition, made on a real broker. Every offset here is worked out by hand.
import { eventually, type KafkaFixture, type ProduceOptions } from '../../support/kafka';

const HOUR = 3_600_000;
export const BY_DURATION = 'by_duration:PT1H';

/** Timestamps on either side of BY_DURATION, by a margin that no slow run uses up. */
export const old = () => Date.now() - 3 * HOUR;
export const recent = () => Date.now();

export interface State {
  /** Its row in docs/conformance.md; random states have none. */
  label: string | null;
  topic: string;
  partition: number;
  commit?: { offset: number; leaderEpoch?: number };
  /** The offsets that hold a record which consumers are handed, ascending. */
  records: number[];
  /** The first of them with a recent timestamp. */
  firstRecent?: number;
  /** Ends the open transaction, once the consumers have started. */
  release?: () => Promise<void>;
}

export const range = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);

/** Appends old records, then recent ones. */
export async function fill(kafka: KafkaFixture, topic: string, olds: number, recents: number, partition = 0) {
  await kafka.produce(topic, olds + recents, { partition, timestamp: (i) => (i < olds ? old() : recent()) });
}

type Commits = Record<string, State['commit']>;

/** A topic with a partition for each commit, all with the same log. */
export async function alike(
  kafka: KafkaFixture,
  commits: Commits,
  write: (topic: string, partition: number) => Promise<Pick<State, 'records' | 'firstRecent' | 'release'>>,
  config: Record<string, string | number> = {},
): Promise<State[]> {
  const topic = await kafka.createTopic('conformance', { partitions: Object.keys(commits).length, config });
  return Promise.all(
    Object.entries(commits).map(async ([label, commit], partition) => ({
      label,
      topic,
      partition,
      commit,
      ...(await write(topic, partition)),
    })),
  );
}

function positions(kafka: KafkaFixture) {
  const commits = {
    'In range: commit 25': { offset: 25 },
    'Commit 10, the log start': { offset: 10 },
    'Commit 40, the end': { offset: 40 },
    'No commit': undefined,
    'Commit -1': { offset: -1 },
    'Below the start: commit 9': { offset: 9 },
    'Beyond the end: commit 41': { offset: 41 },
    'Commit 25 with the present epoch': { offset: 25, leaderEpoch: 0 },
    'Commit 5 with the present epoch': { offset: 5, leaderEpoch: 0 },
    'Commit 90 with the present epoch': { offset: 90, leaderEpoch: 0 },
    'Commit 25 with an epoch not reached': { offset: 25, leaderEpoch: 7 },
    'Commit 90 with an epoch not reached': { offset: 90, leaderEpoch: 7 },
  };
  return alike(kafka, commits, async (topic, partition) => {
    await fill(kafka, topic, 30, 10, partition);
    await kafka.deleteRecords(topic, 10, partition);
    return { records: range(10, 40), firstRecent: 30 };
  });
}

function nothingRecent(kafka: KafkaFixture) {
  return alike(kafka, { 'Only old records, 0 to 19; no commit': undefined }, async (topic) => {
    await fill(kafka, topic, 20, 0);
    return { records: range(0, 20) };
  });
}

function neverWritten(kafka: KafkaFixture) {
  const commits = { 'Never written; no commit': undefined, 'Never written; commit 0': { offset: 0 } };
  return alike(kafka, commits, async () => ({ records: [] }));
}

function emptied(kafka: KafkaFixture) {
  const commits = { 'Emptied at 20; commit 5': { offset: 5 }, 'Emptied at 20; commit 20': { offset: 20 } };
  return alike(kafka, commits, async (topic, partition) => {
    await fill(kafka, topic, 20, 0, partition);
    await kafka.deleteRecords(topic, 20, partition);
    return { records: [] };
  });
}

function compacted(kafka: KafkaFixture) {
  const config = { 'cleanup.policy': 'compact', 'segment.ms': HOUR, 'min.cleanable.dirty.ratio': 0.01 };
  const write = async (topic: string) => {
    const from = old();
    const key = (i: number) => (i >= 2 && i <= 7 ? 'rewritten' : `key ${i}`);
    await kafka.produce(topic, 10, { key, timestamp: (i) => from + i });
    // Three hours later by its timestamp, so it rolls the segment and the cleaner may start.
    await kafka.produce(topic, 1, { key: () => 'last', timestamp: recent() });
    const admin = await kafka.admin();
    await eventually(
      async () => (await admin.fetchTopicOffsetsByTimestamp(topic, from + 2))[0]!.offset === '7',
    );
    return { records: [0, 1, 7, 8, 9, 10], firstRecent: 10 };
  };
  return alike(kafka, { 'Compacted from 2 to 6; commit 4': { offset: 4 } }, write, config);
}

function openTransaction(kafka: KafkaFixture) {
  const commits = {
    'Transaction open from 10 to 19; no commit': undefined,
    'Transaction open from 10 to 19; commit 15': { offset: 15 },
    'Transaction open from 10 to 19; commit 90': { offset: 90 },
  };
  return alike(kafka, commits, async (topic, partition) => {
    await fill(kafka, topic, 10, 0, partition);
    const options: ProduceOptions = { partition, timestamp: (i) => (i < 3 ? old() : recent()) };
    const { commit } = await kafka.openTransaction(topic, 10, options);
    return { records: range(0, 20), firstRecent: 13, release: commit };
  });
}

function oldTransaction(kafka: KafkaFixture) {
  return alike(
    kafka,
    { 'Transaction of old records open from 0 to 3; no commit': undefined },
    async (topic) => {
      const { commit } = await kafka.openTransaction(topic, 4, { timestamp: old() });
      return { records: range(0, 4), release: commit };
    },
  );
}

function afterRetention(kafka: KafkaFixture) {
  const write = async (topic: string) => {
    await fill(kafka, topic, 20, 0);
    await eventually(async () => (await kafka.logOffsets(topic))[0]!.logStart === 20n);
    await fill(kafka, topic, 0, 10);
    return { records: range(20, 30), firstRecent: 20 };
  };
  const commits = { 'Retention deleted 0 to 19 of 30; commit 5': { offset: 5 } };
  return alike(kafka, commits, write, { 'retention.ms': 2 * HOUR });
}

export async function fixedStates(kafka: KafkaFixture): Promise<State[]> {
  const makers = [
    positions,
    nothingRecent,
    neverWritten,
    emptied,
    compacted,
    openTransaction,
    oldTransaction,
    afterRetention,
  ];
  return (await Promise.all(makers.map((make) => make(kafka)))).flat();
}
