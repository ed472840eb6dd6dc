import type { BrokerState } from '@/lib/model/snapshot';
import { inChunks, mapAnswers, matchGroups } from './batches';
import { kafkaFault, type Fault } from './faults';
import type { Operation } from './operation';
import { FindCoordinatorMany, FindCoordinatorOne } from './protocol/group-apis';

const GROUP_KEY = 0;
const GROUPS_PER_REQUEST = 2000;

export async function findCoordinators(
  operation: Operation,
  ids: readonly string[],
): Promise<(BrokerState | Fault)[]> {
  if (ids.length === 0) return [];
  const rows = await operation.readAny((connection) =>
    inChunks(ids, GROUPS_PER_REQUEST, async (chunk) => {
      if (connection.versionOf(FindCoordinatorMany) !== null) {
        return (await connection.send(FindCoordinatorMany, { keyType: GROUP_KEY, ids: chunk })).groups;
      }
      return Promise.all(
        chunk.map(async (id) => ({
          id,
          ...(await connection.send(FindCoordinatorOne, { id, keyType: GROUP_KEY })),
        })),
      );
    }),
  );
  return mapAnswers(matchGroups(ids, rows), ({ error, node, host, port }) =>
    error ? kafkaFault(error) : { id: node, host, port },
  );
}
