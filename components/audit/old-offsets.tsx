'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { QueryView } from '@/components/query/query-view';
import { useApiQuery } from '@/components/query/use-api';
import { offsetWidth } from '@/components/reset/changes-table';
import { PlanDownload } from '@/components/reset/download-link';
import { Count } from '@/components/ui/count';
import { DataTable, type Column } from '@/components/ui/data-table';
import { ButtonLink } from '@/components/ui/links';
import { getPlan } from '@/lib/api/plans';
import type { Change } from '@/lib/resets/plan/view';
import { partitionName } from '@/lib/model/snapshot';

function columnsOf(width: number): Column<Change>[] {
  return [
    { header: 'Partition', width: 140, grow: true, wrap: true, cell: partitionName },
    { header: 'Before', width, numeric: true, cell: ({ from }) => <Count value={from} absent="no commit" /> },
    {
      header: 'After',
      width,
      numeric: true,
      cell: ({ result, readBack }) => (
        <Count value={readBack} absent={result === 'unknown' ? 'unknown' : 'no commit'} />
      ),
    },
  ];
}

/** What a plan replaced, beside what Kafka held when it was read back. */
export function OldOffsets({ planId }: { planId: string }): ReactNode {
  const query = useApiQuery(getPlan, { cluster: useCluster().name, id: planId }, { live: false });
  return (
    <QueryView query={query} what="the offsets">
      {(plan) => (
        <>
          <DataTable
            label="Old offsets"
            rows={plan.changes}
            rowKey={partitionName}
            columns={columnsOf(offsetWidth(plan.changes) + 10)}
          />
          <div className="flex flex-wrap justify-end gap-2">
            <PlanDownload plan={plan} offsets="before" />
            <ButtonLink page="/plan" params={{ id: planId }}>
              Open the plan
            </ButtonLink>
          </div>
        </>
      )}
    </QueryView>
  );
}
