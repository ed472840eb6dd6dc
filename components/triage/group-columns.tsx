import type { ReactNode } from 'react';
import { LagSparkline } from '@/components/charts/sparkline';
import { kindOf, Lost, PolicyName, StateBadge, lagWidth } from '@/components/group/group-labels';
import { Badge } from '@/components/ui/badge';
import { Count } from '@/components/ui/count';
import type { Column } from '@/components/ui/data-table';
import { GroupLink } from '@/components/ui/links';
import { numberWidth } from '@/components/ui/table-columns';
import { SEVERITY_TONE } from '@/components/ui/tone';
import type { GroupSummary } from '@/lib/offsets/assessment';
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

const SPARKLINE: Column<GroupSummary> = {
  header: 'Lag, last hour',
  width: 150,
  secondary: true,
  cell: (group) => <LagSparkline group={group} />,
};

export function groupColumns(groups: readonly GroupSummary[], withHistory: boolean): Column<GroupSummary>[] {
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
    {
      header: 'Reads',
      width: 130,
      grow: true,
      secondary: true,
      cell: (group) => (
        <span className="text-muted">{group.keepsCommits ? listed(group.topics, 2) : kindOf(group)}</span>
      ),
    },
    {
      header: 'Policy',
      sortKey: 'policy',
      width: 130,
      secondary: true,
      cell: ({ keepsCommits, policy }) => keepsCommits && <PolicyName policy={policy} />,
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
    ...(withHistory ? [SPARKLINE] : []),
  ];
}
