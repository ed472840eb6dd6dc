'use client';

import type { ReactNode } from 'react';
import { lagWidth, Lost, PolicyName, StateBadge } from '@/components/group/group-labels';
import { Badge } from '@/components/ui/badge';
import { Count } from '@/components/ui/count';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Section } from '@/components/ui/headings';
import { GroupLink } from '@/components/ui/links';
import { Empty } from '@/components/ui/states';
import { numberWidth } from '@/components/ui/table-columns';
import type { TopicReader, TopicView } from '@/lib/monitor/views/topic-view';

export function TopicReaders({ topic: { groups, retained } }: { topic: TopicView }): ReactNode {
  const columns: Column<TopicReader>[] = [
    {
      header: 'Group',
      width: 150,
      grow: true,
      cell: ({ id, leftover }) => (
        <>
          <GroupLink id={id} /> {leftover && <Badge className="ml-1">No longer reads it</Badge>}
        </>
      ),
    },
    {
      header: 'State · members',
      width: 160,
      secondary: true,
      cell: ({ state, memberCount }) => <StateBadge state={state} members={memberCount} />,
    },
    { header: 'Policy', width: 150, secondary: true, cell: ({ policy }) => <PolicyName policy={policy} /> },
    {
      header: 'Never committed',
      width: Math.max(140, numberWidth([retained])),
      numeric: true,
      secondary: true,
      cell: ({ uncommitted }) => <Count value={uncommitted} />,
    },
    {
      header: 'Lost',
      width: numberWidth(groups.map(({ lost }) => lost)),
      numeric: true,
      cell: ({ lost }) => <Lost value={lost} />,
    },
    {
      header: 'Lag',
      width: lagWidth(groups),
      numeric: true,
      cell: ({ lag, partial }) => <Count value={lag} partial={partial} />,
    },
  ];
  const lossesFirst = groups.toSorted((a, b) => Number(Boolean(b.lost)) - Number(Boolean(a.lost)));
  return (
    <Section
      title="Groups that read it"
      controls={<span className="text-xs text-muted">The numbers are for this topic alone.</span>}
    >
      {groups.length === 0 ? (
        <Empty title="No group reads this topic">
          None has a commit on it, subscribes to it, or is declared to read it.
        </Empty>
      ) : (
        <DataTable label="Groups" columns={columns} rows={lossesFirst} rowKey={({ id }) => id} />
      )}
    </Section>
  );
}
