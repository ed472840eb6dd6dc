import { OFFSETS_TOPIC } from './offsets-topic';
import type { ResponseOf } from './protocol/api';
import type { Metadata } from './protocol/cluster-apis';

/** A cluster that was restored from its disks really has gone back, so the newest is not insisted on for ever. */
const REMEMBERED_MS = 60_000;

/** Grows with every change of a group coordinator. Null when the answer does not tell. */
export function coordinatorEpochOf({
  clusterId,
  topics,
}: ResponseOf<typeof Metadata>): { topic: string; epoch: number } | null {
  const offsets = topics.find(({ name }) => name === OFFSETS_TOPIC);
  if (!offsets?.partitions.length) return null;
  const epoch = offsets.partitions.reduce((sum, { leaderEpoch }) => sum + leaderEpoch, 0);
  return { topic: `${clusterId} ${offsets.id}`, epoch };
}

/** A broker that wakes from a long pause still names itself coordinator, and gives the commits as they were. */
export class CoordinatorEpochs {
  private newest: { topic: string; epoch: number; at: number } | null = null;

  /** False for metadata that is older than some already seen. */
  accept(metadata: ResponseOf<typeof Metadata>, now: number): boolean {
    const [seen, newest] = [coordinatorEpochOf(metadata), this.newest];
    if (seen === null) return true;
    if (newest?.topic === seen.topic && seen.epoch < newest.epoch && now - newest.at < REMEMBERED_MS)
      return false;
    this.newest = { ...seen, at: now };
    return true;
  }
}
