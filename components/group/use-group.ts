'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { z } from 'zod';
import { useCluster } from '@/components/query/cluster';
import { queryApi } from '@/components/query/early-answers';
import { rowsReader } from '@/components/query/rows-reader';
import { LIVE } from '@/components/query/use-api';
import { getGroup } from '@/lib/api/groups';
import {
  groupViewSchema,
  partitionViewSchema,
  type GroupView,
  type PartitionView,
} from '@/lib/monitor/views/group-view';

/** Reading 5,000 partitions in one go would hold up scrolling and typing after every scan. */
const PARTITIONS_AT_ONCE = 1000;
const readPartitions = rowsReader(partitionViewSchema);

const withUncheckedPartitions = {
  ...getGroup,
  response: z.object({ group: groupViewSchema.extend({ partitions: z.array(z.unknown()) }) }),
};

/** A message and not a timer, since a hidden tab may hold each timer for a minute. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

async function loadGroup(cluster: string, id: string, signal: AbortSignal): Promise<GroupView> {
  const { group } = await queryApi(withUncheckedPartitions, { cluster, query: { id } }, signal);
  const partitions: PartitionView[] = [];
  for (let from = 0; from < group.partitions.length; from += PARTITIONS_AT_ONCE) {
    await nextTask();
    const slice = group.partitions.slice(from, from + PARTITIONS_AT_ONCE);
    partitions.push(...readPartitions(slice));
  }
  return { ...group, partitions };
}

/** One group with its partitions, asked for again after each scan. */
export function useGroup(id: string): UseQueryResult<GroupView> {
  const { name: cluster } = useCluster();
  return useQuery({
    queryKey: [LIVE, 'group', cluster, id],
    queryFn: ({ signal }) => loadGroup(cluster, id, signal),
    // Comparing every partition with the last answer costs more than drawing the few in view.
    structuralSharing: false,
  });
}
