import { OFFSETS_TOPIC } from './offsets-topic';
import type { Problem } from '@/lib/model/snapshot';
import { coordinatorEpochOf } from './coordinator-epochs';
import { listGroups, type GroupLead } from './groups';
import type { ClusterMetadata, Operation } from './operation';

const MOST_LISTINGS = 3;
const STILL_MOVING: Problem = {
  code: 'unreachable',
  message: 'Groups may be missing, because their coordinators kept changing while they were listed.',
};

/**
 * Lists the groups again if a coordinator changed meanwhile. A group that leaves one broker just before that
 * answers, for another that has answered already, is in neither list.
 */
export async function listSteadily(
  operation: Operation,
  first: ClusterMetadata,
): Promise<{ leads: Map<string, GroupLead>; problems: Problem[]; cluster: ClusterMetadata }> {
  let before = first;
  for (let listings = 1; ; listings++) {
    const brokers = before.brokers.toSorted((a, b) => a.id - b.id);
    const { leads, problems } = await listGroups(operation, brokers);
    // With one broker, a group has nowhere to go.
    const cluster = brokers.length > 1 ? await operation.metadata([OFFSETS_TOPIC]) : before;
    if (coordinatorEpochOf(cluster)?.epoch === coordinatorEpochOf(before)?.epoch)
      return { leads, problems, cluster };
    if (listings === MOST_LISTINGS) return { leads, problems: [...problems, STILL_MOVING], cluster };
    before = cluster;
  }
}
