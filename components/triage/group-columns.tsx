import type { ReactNode } from 'react';
import { LagSparkline } from '@/components/charts/sparkline';
import { clockColumns } from '@/components/clocks/clock-columns';
import { Lost, PolicyName, StateBadge, lagWidth } from '@/components/group/group-labels';
import { Badge } from '@/components/ui/badge';
import { Count } from '@/components/ui/count';
import type { Column } from '@/components/ui/data-table';
import { GroupLink } from '@/components/ui/links';
import { numberWidth } from '@/components/ui/table-columns';
import { SEVERITY_TONE } from '@/components/ui/tone';
import type { GroupSummary } from '@/lib/monitor/assessment';
import { kindOf } from '@/lib/sources/kinds';
import { listed } from '@/lib/text/words';

function WorstFinding({ group: { findings } }: { group: GroupSummary }): ReactNode {
  const [worst] = findings;
  if (!worst) return null;
  return (
    <Badge
      icon
      tone={worst.hold ? 'neutral' : SEVERITY_TONE[worst.severity]}
      title={findings.map(({ message }) => message).join('\n')}
    >
      {worst.label}
      {findings.length > 1 && ` +${findings.length - 1}`}
    </Badge>
  );
}

/** It gives way to the clocks, where there are any. */
const READS: Column<GroupSummary> = {
  header: 'Reads',
  width: 130,
  grow: true,
  secondary: true,
  cell: ({ topics }) => <span className="text-muted">{listed(topics, 2)}</span>,
};

const SPARKLINE: Column<GroupSummary> = {
  header: 'Lag, last hour',
  width: 150,
  secondary: true,
  cell: (group) => <LagSparkline group={group} />,
};

export function groupColumns(groups: readonly GroupSummary[], withHistory: boolean): Column<GroupSummary>[] {
  const clocks = clockColumns(groups);
  return [
    { header: 'Group', sortKey: 'id', width: 150, grow: true, cell: ({ id }) => <GroupLink id={id} /> },
    { header: 'Finding', width: 180, secondary: true, cell: (group) => <WorstFinding group={group} /> },
    {
      header: 'State · members',
      sortKey: 'state',
      width: 140,
      secondary: true,
      cell: ({ state, members }) => <StateBadge state={state} members={members.length} />,
    },
    ...(clocks.length === 0 ? [READS] : []),
    {
      header: 'Policy',
      sortKey: 'policy',
      width: 150,
      secondary: true,
      wrap: true,
      cell: (group) =>
        group.keepsCommits ? (
          <PolicyName policy={group.policy} />
        ) : (
          <span className="text-xs text-muted">{kindOf(group).label(group)}</span>
        ),
    },
    {
      header: 'Lost',
      sortKey: 'lost',
      numeric: true,
      width: numberWidth(groups.map(({ lost }) => lost)),
      cell: ({ lost }) => <Lost value={lost} />,
    },
    {
      header: 'Lag',
      sortKey: 'lag',
      numeric: true,
      width: lagWidth(groups),
      cell: ({ lag, partial }) => <Count value={lag} partial={partial} />,
    },
    ...clocks,
    ...(withHistory ? [SPARKLINE] : []),
  ];
}
