import { UNDECLARED, type Profile } from '../../lib/model/profile';
import { partitionRows } from '../../lib/model/rows';
import type { Commit, PartitionLog } from '../../lib/model/snapshot';
import { aGroup, aSnapshot, aTopic } from './snapshots';

/** One partition of `orders`, with its commit. `epoch` and `epochEnd` are the commit's. */
export interface Case {
  start: number | bigint;
  end: number | bigint;
  commit?: number | bigint | null;
  epoch?: number;
  epochEnd?: Commit['epochEnd'];
  log?: Partial<PartitionLog>;
}

export const NO_LEADER: Case = {
  start: 0,
  end: 0,
  commit: 5,
  log: { logStart: null, end: null, problem: { code: 'no-leader', message: 'It has no leader.' } },
};

/** As pasted from `kafka-consumer-groups`, which prints no log start. */
export function pasted(end: number, commit?: number): Case {
  const problem = { code: 'not-recorded' as const, message: 'The text has no log start.' };
  return { start: 0, end, commit, log: { logStart: null, lastStable: null, problem } };
}

export const aProfile = (fields: Partial<Profile> = {}): Profile => ({ ...UNDECLARED, ...fields });

/** A cluster with the topic `orders` and the group `etl`. */
export function snapshotOf(...cases: Case[]) {
  const logs = cases.map(({ start, end, log }) => ({
    ...{ logStart: BigInt(start), end: BigInt(end), lastStable: BigInt(end) },
    ...log,
  }));
  const group = aGroup('etl', { orders: cases.map(({ commit = null }) => commit) });
  const commits = group.commits.map((commit) => {
    const { epoch = null, epochEnd } = cases[commit.partition]!;
    return { ...commit, leaderEpoch: epoch, epochEnd };
  });
  return aSnapshot([aTopic('orders', logs)], [{ ...group, commits }]);
}

export function rowsOf(...cases: Case[]) {
  const snapshot = snapshotOf(...cases);
  return partitionRows(snapshot.groups.get('etl')!, snapshot, ['orders']);
}
