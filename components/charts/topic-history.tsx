'use client';

import type { ReactNode } from 'react';
import type { TopicView } from '@/lib/monitor/views/topic-view';
import { PartitionSelect } from './chart-controls';
import { useChartView } from './chart-view';
import { HistorySection } from './history-section';

/** The charts of a topic or one of its partitions, with a line for each group that reads it. */
export function TopicHistory({ topic }: { topic: TopicView }): ReactNode {
  const [{ chart, chartPartition }] = useChartView();
  const partition = chartPartition ?? (chart === 'offsets' ? 0 : undefined);
  const partitions = topic.partitions.map((log) => log.partition);
  return (
    <HistorySection
      topic={topic.name}
      partition={partition}
      controls={partitions.length > 0 && <PartitionSelect partitions={partitions} value={partition} />}
    />
  );
}
