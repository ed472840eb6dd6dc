'use client';

import type { ReactNode } from 'react';
import { Count } from '@/components/ui/count';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Section } from '@/components/ui/headings';
import { Name } from '@/components/ui/name';
import type { GroupView } from '@/lib/monitor/views/group-view';
import { listed } from '@/lib/text/words';
import { hostOf, lagWidth } from './group-labels';

type Member = GroupView['members'][number];

const MOST_PARTITIONS_LISTED = 12;

function holdings({ assignment }: Member): string {
  return assignment
    .filter(({ partitions }) => partitions.length > 0)
    .map(
      ({ topic, partitions }) =>
        `${topic} ${listed(partitions.toSorted((a, b) => a - b).map(String), MOST_PARTITIONS_LISTED)}`,
    )
    .join('; ');
}

function lagByMember({ partitions }: GroupView): Map<string, { lag: bigint | null; partial: boolean }> {
  const totals = new Map<string, { lag: bigint | null; partial: boolean }>();
  for (const { member, lag, position } of partitions) {
    if (member === null) continue;
    const total = totals.get(member) ?? { lag: null, partial: false };
    if (lag !== null) total.lag = (total.lag ?? 0n) + lag;
    total.partial ||= position === 'unknown';
    totals.set(member, total);
  }
  return totals;
}

export function Members({ group }: { group: GroupView }): ReactNode {
  const totals = lagByMember(group);
  const identity: Column<Member>[] = [
    { header: 'Client', width: 170, wrap: true, cell: ({ clientId }) => <Name>{clientId}</Name> },
    { header: 'Host', width: 150, wrap: true, cell: hostOf },
    {
      header: 'Member id',
      width: 200,
      grow: true,
      secondary: true,
      wrap: true,
      cell: ({ id, instanceId }) => (
        <span className="text-xs text-muted">
          <Name>{instanceId === null ? id : `${id} (static: ${instanceId})`}</Name>
        </span>
      ),
    },
  ];
  const reading: Column<Member>[] = [
    {
      header: 'Holds',
      width: 160,
      grow: true,
      wrap: true,
      cell: (member) =>
        holdings(member) || (
          <span className="text-muted">{group.state === 'Stable' ? 'nothing' : 'not settled'}</span>
        ),
    },
    {
      header: 'Lag',
      numeric: true,
      width: lagWidth([...totals.values()]),
      cell: ({ id }) => <Count value={totals.get(id)?.lag ?? null} partial={totals.get(id)?.partial} />,
    },
  ];
  return (
    <Section
      title="Members"
      controls={
        group.assignor && (
          <span className="text-xs text-muted wrap-anywhere">assigned by {group.assignor}</span>
        )
      }
    >
      <DataTable
        label="Members"
        columns={group.keepsCommits ? [...identity, ...reading] : identity}
        rows={group.members}
        rowKey={({ id }) => id}
      />
    </Section>
  );
}
