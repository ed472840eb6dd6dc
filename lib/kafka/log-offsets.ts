import type { Commit, TopicPartition } from '@/lib/model/snapshot';
import { byTopic, mapAnswers, matchPartitions, withoutRepeats } from './batches';
import type { OffsetAtTime } from './cluster-client';
import type { Connection } from './connection';
import { ERROR, Fault, kafkaFault, LEFT_OUT } from './faults';
import type { Leaders } from './leaders';
import { DescribeLogDirs } from './protocol/cluster-apis';
import {
  AS_CONSUMER,
  ISOLATION,
  ListOffsets,
  OffsetForLeaderEpoch,
  type Isolation,
} from './protocol/log-apis';

const LATEST = -1n;
const EARLIEST = -2n;
const MOST_BOUNDS_ON_ONE_CONNECTION = 1000;
const NO_OFFSET = new Fault('broker-error', 'The leader gave no offset.', true);

export interface LogBounds {
  logStart: bigint;
  lastStable: bigint;
  end: bigint;
}

async function listOffsets<Item extends TopicPartition>(
  leaders: Leaders,
  connection: Connection,
  items: readonly Item[],
  isolation: Isolation,
  timeOf: (item: Item) => bigint,
): Promise<({ offset: bigint; timestamp: bigint } | Fault)[]> {
  const { topics } = await connection.send(ListOffsets, {
    replicaId: AS_CONSUMER,
    isolation: ISOLATION[isolation],
    topics: byTopic(items, (item) => ({
      partition: item.partition,
      currentLeaderEpoch: leaders.epochOf(item),
      time: timeOf(item),
    })),
  });
  return matchPartitions(items, topics);
}

/** The partitions must be distinct. */
export function readBounds(
  leaders: Leaders,
  partitions: readonly TopicPartition[],
): Promise<(LogBounds | Fault)[]> {
  const ask = async (
    connection: Connection,
    share: readonly TopicPartition[],
  ): Promise<(LogBounds | Fault)[]> => {
    // A broker answers in order and the three only grow, so this order keeps start <= last stable <= end.
    const [starts, stables, ends] = await Promise.all([
      listOffsets(leaders, connection, share, 'read_uncommitted', () => EARLIEST),
      listOffsets(leaders, connection, share, 'read_committed', () => LATEST),
      listOffsets(leaders, connection, share, 'read_uncommitted', () => LATEST),
    ]);
    return starts.map((start, index) => {
      const stable = stables[index] ?? LEFT_OUT;
      const end = ends[index] ?? LEFT_OUT;
      if (start instanceof Fault) return start;
      if (stable instanceof Fault) return stable;
      if (end instanceof Fault) return end;
      if (start.offset < 0n || stable.offset < 0n || end.offset < 0n) return NO_OFFSET;
      return { logStart: start.offset, lastStable: stable.offset, end: end.offset };
    });
  };
  return leaders.ask(partitions, ask, MOST_BOUNDS_ON_ONE_CONNECTION);
}

export function readOffsetsForTimes(
  leaders: Leaders,
  lookups: readonly (TopicPartition & { time: number })[],
  isolation: Isolation,
): Promise<(OffsetAtTime | null | Fault)[]> {
  // Negative times are Kafka's codes for "latest" and the like.
  const timeOf = ({ time }: { time: number }): bigint => BigInt(Math.max(0, Math.ceil(time)));
  return leaders.ask(lookups, async (connection, share) => {
    const rows = await withoutRepeats(share, (round) =>
      listOffsets(leaders, connection, round, isolation, timeOf),
    );
    return mapAnswers(rows, ({ offset, timestamp }) =>
      offset < 0n ? null : { offset, timestamp: Number(timestamp) },
    );
  });
}

/** What a consumer is told when it checks a commit's leader epoch. */
export function readEpochEnds(
  leaders: Leaders,
  lookups: readonly (TopicPartition & { epoch: number })[],
): Promise<(NonNullable<Commit['epochEnd']> | Fault)[]> {
  // Asked about one partition twice in a request, Kafka 2.4 answers only for the last epoch.
  return leaders.ask(lookups, (connection, share) =>
    withoutRepeats(share, async (round) => {
      const { topics } = await connection.send(OffsetForLeaderEpoch, {
        replicaId: AS_CONSUMER,
        topics: byTopic(round, (item) => ({
          partition: item.partition,
          epoch: item.epoch,
          currentLeaderEpoch: leaders.epochOf(item),
        })),
      });
      return mapAnswers(matchPartitions(round, topics), ({ epoch, end }) =>
        epoch < 0 || end < 0n ? ('undefined-epoch' as const) : end,
      );
    }),
  );
}

export function readSizes(
  leaders: Leaders,
  partitions: readonly TopicPartition[],
): Promise<(number | Fault)[]> {
  return leaders.ask(partitions, (connection, share) =>
    withoutRepeats(share, async (round) => {
      const request = { topics: byTopic(round, ({ partition }) => partition) };
      const { error, directories } = await connection.send(DescribeLogDirs, request);
      if (error) throw kafkaFault(error);
      // Before version 3, an empty answer is how a broker says this.
      if (directories.length === 0) throw kafkaFault(ERROR.CLUSTER_AUTHORIZATION_FAILED);
      const topics = directories
        .flatMap((directory) => directory.topics)
        .map(({ name, partitions: copies }) => ({
          name,
          partitions: copies.filter(({ future }) => !future),
        }));
      return mapAnswers(matchPartitions(round, topics), ({ size }) => Number(size));
    }),
  );
}
