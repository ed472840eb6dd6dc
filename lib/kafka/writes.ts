import { Failure } from '@/lib/errors';
import type { BrokerState, TopicPartition } from '@/lib/model/snapshot';
import { byTopic, mapAnswers, matchGroups, matchPartitions, zip } from './batches';
import type { NewCommit, Rejection, WriteResult } from './cluster-client';
import { findCoordinators } from './coordinators';
import { Fault, kafkaFault, LEFT_OUT } from './faults';
import type { Operation } from './operation';
import { DeleteGroups } from './protocol/group-apis';
import { OffsetCommit, OffsetDelete } from './protocol/offset-apis';
import { route } from './routing';

const NO_GENERATION = -1;
const NO_EPOCH = -1;
const NO_COMMIT = -1n;

/** Only a coordinator that has moved or is not ready is worth another try: any other refusal stands. */
const RETRIED = ['NOT_COORDINATOR', 'COORDINATOR_LOAD_IN_PROGRESS', 'COORDINATOR_NOT_AVAILABLE'];

function toRejection({ kafkaError, message }: Fault): Rejection {
  if (kafkaError === null) throw new Failure('unreachable', 'coordinator-unreachable', message);
  return { error: kafkaError, message };
}

async function write<Item>(
  operation: Operation,
  group: string,
  items: readonly Item[],
  send: (coordinator: BrokerState, items: readonly Item[]) => Promise<readonly unknown[]>,
): Promise<(Rejection | null)[]> {
  const answers = await route<Item, Rejection | null>(operation, items, {
    patienceMs: operation.requestTimeoutMs / 2,
    locate: async (pending) => {
      const [coordinator = LEFT_OUT] = await findCoordinators(operation, [group]);
      return pending.map(() => coordinator);
    },
    ask: async (coordinator, share) =>
      (await send(coordinator, share)).map((answer) => {
        if (!(answer instanceof Fault)) return null;
        return RETRIED.includes(answer.kafkaError ?? '') ? answer : toRejection(answer);
      }),
  });
  return answers.map((answer) => (answer instanceof Fault ? toRejection(answer) : answer));
}

function toResults(
  partitions: readonly TopicPartition[],
  rejections: readonly (Rejection | null)[],
): WriteResult[] {
  return zip(partitions, rejections).map(([{ topic, partition }, answer]) => ({
    topic,
    partition,
    rejection: answer instanceof Fault ? toRejection(answer) : answer,
  }));
}

export async function commitOffsets(
  operation: Operation,
  group: string,
  commits: readonly NewCommit[],
): Promise<WriteResult[]> {
  if (commits.some(({ offset }) => offset !== null && offset < 0n))
    throw new RangeError('A commit is never negative.');
  const rejections = await write(operation, group, commits, async (coordinator, share) => {
    const { topics } = await operation.write(coordinator, OffsetCommit, {
      group,
      generation: NO_GENERATION,
      memberId: '',
      instanceId: null,
      topics: byTopic(share, ({ partition, offset, metadata }) => ({
        partition,
        offset: offset ?? NO_COMMIT,
        leaderEpoch: NO_EPOCH,
        metadata,
      })),
    });
    return matchPartitions(share, topics);
  });
  return toResults(commits, rejections);
}

export async function deleteOffsets(
  operation: Operation,
  group: string,
  partitions: readonly TopicPartition[],
): Promise<WriteResult[]> {
  const rejections = await write(operation, group, partitions, async (coordinator, share) => {
    const request = { group, topics: byTopic(share, ({ partition }) => partition) };
    const { error, topics } = await operation.write(coordinator, OffsetDelete, request);
    return error ? share.map(() => kafkaFault(error)) : matchPartitions(share, topics);
  });
  return toResults(partitions, rejections);
}

export async function deleteGroup(operation: Operation, group: string): Promise<Rejection | null> {
  const [rejection = null] = await write(operation, group, [group], async (coordinator, ids) => {
    const { groups } = await operation.write(coordinator, DeleteGroups, { ids });
    return mapAnswers(matchGroups(ids, groups), ({ error }) => (error ? kafkaFault(error) : null));
  });
  return rejection;
}
