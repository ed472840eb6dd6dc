import { inChunks, mapAnswers, matchGroups } from './batches';
import type { Connection } from './connection';
import { ERROR, kafkaFault, type Fault } from './faults';
import { OffsetFetchMany, OffsetFetchOne, type FetchedCommits } from './protocol/offset-apis';

const GROUPS_PER_REQUEST = 400;

/** Every commit of each group, from their coordinator. Brokers before 3.0 take one group in a request. */
export async function readCommits(
  connection: Connection,
  ids: readonly string[],
): Promise<(FetchedCommits | Fault)[]> {
  const rows = await inChunks(ids, GROUPS_PER_REQUEST, async (chunk) => {
    const groups = chunk.map((id) => ({ id, topics: null }));
    if (connection.versionOf(OffsetFetchMany) !== null) {
      return (await connection.send(OffsetFetchMany, { groups, requireStable: false })).groups;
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
