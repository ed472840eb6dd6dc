import { Failure } from '@/lib/errors';
import type { ClusterClient, Rejection, WriteResult } from '@/lib/kafka/cluster-client';
import type { Change, Plan } from './plan/plan';
import { partitionName } from '@/lib/model/snapshot';

/** A coordinator appends a request as one batch, which may not pass 1 MB by default. */
const BATCH_BYTES = 900_000;
const BYTES_BESIDES_TEXT = 70;

/** A broker says these also when it has appended the write, but cannot vouch for it. */
const INCONCLUSIVE = [
  'REQUEST_TIMED_OUT',
  'UNKNOWN_SERVER_ERROR',
  'NOT_COORDINATOR',
  'COORDINATOR_NOT_AVAILABLE',
];
const GROUP_IS_LIVE = [
  'UNKNOWN_MEMBER_ID',
  'ILLEGAL_GENERATION',
  'STALE_MEMBER_EPOCH',
  'REBALANCE_IN_PROGRESS',
];

function* batchesOf(group: string, changes: readonly Change[]): Generator<Change[]> {
  let [batch, bytes]: [Change[], number] = [[], 0];
  for (const change of changes) {
    const size = Buffer.byteLength(group + change.topic + change.toMetadata) + BYTES_BESIDES_TEXT;
    if (bytes + size > BATCH_BYTES && batch.length > 0) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(change);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** Sends a plan's writes once each, and gathers what the broker said. It stops at the first silence. */
export async function send(
  client: ClusterClient,
  { group, kind, changes }: Plan,
): Promise<Map<string, Rejection | null>> {
  const answers = new Map<string, Rejection | null>();
  let live: Rejection | null = null;
  const note = (change: Change, rejection: Rejection | null): void => {
    if (INCONCLUSIVE.includes(rejection?.error ?? '')) answers.delete(partitionName(change));
    else answers.set(partitionName(change), rejection);
    if (GROUP_IS_LIVE.includes(rejection?.error ?? '')) live = rejection;
  };
  const inBatches = async (
    some: readonly Change[],
    write: (batch: Change[]) => Promise<WriteResult[]>,
  ): Promise<void> => {
    for (const batch of batchesOf(group, some)) {
      const refusal = live;
      for (const change of batch) answers.delete(partitionName(change));
      const results = refusal ? [] : await write(batch);
      batch.forEach((change, index) => note(change, refusal ?? results[index]?.rejection ?? null));
    }
  };
  const commit = (batch: Change[]): Promise<WriteResult[]> =>
    client.commitOffsets(
      group,
      batch.map(({ topic, partition, to, toMetadata }) => ({
        topic,
        partition,
        offset: to,
        metadata: toMetadata,
      })),
    );

  try {
    if (kind === 'delete-group') {
      const rejection = await client.deleteGroup(group);
      for (const change of changes) note(change, rejection);
      return answers;
    }
    const removals = changes.filter(({ from, to }) => to === null && from !== null);
    await inBatches(
      changes.filter(({ to }) => to !== null),
      commit,
    );
    await inBatches(removals, (batch) => client.deleteOffsets(group, batch));
    // Whoever could commit may lack Delete on the group. Every client reads a commit of -1 as none.
    const denied = removals.filter(
      (change) => answers.get(partitionName(change))?.error === 'GROUP_AUTHORIZATION_FAILED',
    );
    if (kind === 'undo') await inBatches(denied, commit);
  } catch (error) {
    if (!(error instanceof Failure) || error.kind !== 'unreachable') throw error;
  }
  return answers;
}
