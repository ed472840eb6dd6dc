'use client';

import { useState, type ReactNode } from 'react';
import type { GroupView, PartitionView } from '@/lib/monitor/views/group-view';
import { compare } from '@/lib/text/words';
import { PartitionSelect, ScopeSelect } from './chart-controls';
import { useChartView } from './chart-view';
import { HistorySection } from './history-section';

function worstFirst(a: PartitionView, b: PartitionView): number {
  return compare(b.lost ?? 0n, a.lost ?? 0n) || compare(b.lag ?? -1n, a.lag ?? -1n);
}

/** The charts of a group, which can be narrowed to one of its topics or partitions. */
export function GroupHistory({ group }: { group: GroupView }): ReactNode {
  const [{ chart, chartTopic, chartPartition }, setView] = useChartView();
  // Ranked once, so that the chart does not hop between partitions as their lags change.
  const [ranked] = useState(() => group.partitions.toSorted(worstFirst));
  const topics = [...new Set(group.partitions.map((row) => row.topic))];
  const chosen = chartTopic ?? undefined;
  const worst =
    chart === 'offsets'
      ? [...ranked, ...group.partitions].find((row) => row.topic === (chosen ?? row.topic))
      : undefined;
  const topic = chosen ?? worst?.topic;
  const partition = (chosen === undefined ? undefined : chartPartition) ?? worst?.partition;
  const listed = topic ?? (topics.length === 1 ? topics[0] : undefined);
  const partitions = group.partitions.filter((row) => row.topic === listed).map((row) => row.partition);

  return (
    <HistorySection
      group={group.id}
      topic={topic}
      partition={partition}
      controls={
        <>
          {topics.length > 1 && (
            <ScopeSelect
              label="Topic to chart"
              all={chart === 'offsets' ? undefined : 'All topics'}
              options={topics.map((value) => ({ value, label: value }))}
              value={topic}
              onChange={(chartTopic) => void setView({ chartTopic, chartPartition: null })}
            />
          )}
          {partitions.length > 0 && (
            <PartitionSelect topic={listed} partitions={partitions} value={partition} />
          )}
        </>
      }
    />
  );
}
