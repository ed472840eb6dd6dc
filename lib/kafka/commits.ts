import type { BrokerState, GroupState } from '@/lib/model/snapshot';
import { inChunks, mapAnswers, matchGroups, zip } from './batches';
import type { Connection } from './connection';
import { findCoordinators } from './coordinators';
import { ERROR, Fault, kafkaFault } from './faults';
import type { Operation } from './operation';
import type { FetchedCommits } from './protocol/fetched-commits';
import {
  OffsetFetchMany,
  offsetFetchMany,
  OffsetFetchOne,
  type EarlierCommits,
} from './protocol/offset-apis';
import { route } from './routing';

const GROUPS_PER_REQUEST = 250;
const NO_COORDINATOR = new Fault('unreachable', 'The coordinator is not among the brokers.', true);

/** Every commit of each group, from their coordinator. Brokers before 3.0 take one group in a request. */
export async function readCommits(
  connection: Connection,
  ids: readonly string[],
  earlier?: EarlierCommits,
): Promise<(FetchedCommits | Fault)[]> {
  const many = earlier ? offsetFetchMany(earlier) : OffsetFetchMany;
  const rows = await inChunks(ids, GROUPS_PER_REQUEST, async (chunk) => {
    const groups = chunk.map((id) => ({ id, topics: null }));
    if (connection.versionOf(many) !== null) {
      return (await connection.send(many, { groups, requireStable: false })).groups;
    }
    return Promise.all(
      groups.map(async (group) => ({
        id: group.id,
        ...(await connection.send(OffsetFetchOne, { ...group, requireStable: false })),
      })),
    );
  });
  return mapAnswers(matchGroups(ids, rows), ({ error, topics }) =>
    error === ERROR.NONE || error === ERROR.GROUP_ID_NOT_FOUND ? topics : kafkaFault(error),
  );
}

/** Leaves out the groups that no coordinator answers for. */
export async function readCommitsAgain(
  operation: Operation,
  groups: readonly GroupState[],
  brokers: readonly BrokerState[],
): Promise<[GroupState, FetchedCommits][]> {
  const idsOf = (some: readonly GroupState[]): string[] => some.map(({ id }) => id);
  const answers = await route(operation, groups, {
    locate: async (pending, retry) =>
      retry
        ? findCoordinators(operation, idsOf(pending))
        : pending.map((group) => brokers.find(({ id }) => id === group.coordinator) ?? NO_COORDINATOR),
    ask: (broker, share) => operation.read(broker, (connection) => readCommits(connection, idsOf(share))),
  });
  return zip(groups, answers).flatMap(([group, answer]) =>
    answer instanceof Fault ? [] : [[group, answer]],
  );
}
