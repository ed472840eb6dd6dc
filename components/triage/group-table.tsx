'use client';

import { useDeferredValue, useMemo, type ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { placeRows } from '@/components/query/use-list-window';
import { DataTable, type Sorting } from '@/components/ui/data-table';
import type { GroupSummary } from '@/lib/monitor/assessment';
import { groupColumns } from './group-columns';

interface GroupTableProps {
  /** The stretch of the list that has been loaded. */
  loaded: { groups: readonly GroupSummary[]; offset: number };
  total: number;
  sorting: Sorting;
  view: string;
  onScrollToRow: (index: number) => void;
}

/** Its rows are drawn again only for a new answer, and in the background, so that typing never waits for them. */
export function GroupTable({ loaded, total, ...table }: GroupTableProps): ReactNode {
  const { can } = useCluster();
  const latest = useMemo(
    () => ({
      columns: groupColumns(loaded.groups, can.watch),
      rows: placeRows(loaded.groups, loaded.offset, total),
    }),
    [loaded, total, can.watch],
  );
  return <DataTable label="Groups" rowKey={({ id }) => id} {...useDeferredValue(latest)} {...table} />;
}
