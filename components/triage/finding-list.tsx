'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { Ruler } from '@/components/ruler/ruler';
import { Badge } from '@/components/ui/badge';
import { CARD } from '@/components/ui/card';
import { ButtonLink, GroupLink } from '@/components/ui/links';
import { SEVERITY_TONE } from '@/components/ui/tone';
import type { Finding } from '@/lib/offsets/findings/finding';
import { partitionName } from '@/lib/offsets/snapshot';

interface FindingListProps {
  findings: readonly Finding[];
  /** On the group's own page, which has the rulers and needs no link to itself. */
  ownPage?: boolean;
}

export function FindingList({ findings, ownPage = false }: FindingListProps): ReactNode {
  return (
    <ul aria-label="Findings" className={`${CARD} divide-y`}>
      {findings.map((finding) => (
        <FindingRow key={`${finding.kind} ${finding.group}`} finding={finding} ownPage={ownPage} />
      ))}
    </ul>
  );
}

function FindingRow({ finding, ownPage }: { finding: Finding; ownPage: boolean }): ReactNode {
  const { group, severity, label, message, detail, evidence, kind } = finding;
  const [partition] = evidence.partitions;
  // A recording has no cluster behind it to preview a fix against.
  const fix = useCluster().source === 'live' ? finding.action : null;
  const action = fix ?? { label: 'Open group', page: '/group', params: { id: group } };
  const namesGroup = message.startsWith(group);
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-1.5 px-4 py-2.5 lg:flex-nowrap">
      <div className="w-full shrink-0 lg:w-38">
        <Badge icon tone={SEVERITY_TONE[severity]} title={`${severity}: ${label}`}>
          {label}
        </Badge>
        <span className="sr-only">, {severity}</span>
      </div>
      <div className="w-full min-w-0 wrap-anywhere">
        <p>
          <GroupLink id={group} className="font-semibold" />
          {namesGroup ? message.slice(group.length) : `: ${message}`}
        </p>
        <p className="text-xs text-muted">{detail}</p>
      </div>
      {!ownPage && partition && (
        <div className="min-w-0 flex-1 lg:w-56 lg:flex-none">
          <Ruler
            committed={partition.committed}
            logStart={partition.logStart}
            end={partition.end}
            unknown={kind === 'unreadable'}
          />
          <div className="-mt-1 truncate px-1.25 text-[0.6875rem]/4 text-muted">
            {partitionName(partition)}
          </div>
        </div>
      )}
      {!(ownPage && action.page === '/group') && (
        <ButtonLink page={action.page} params={action.params} className="min-w-42">
          {action.label}
        </ButtonLink>
      )}
    </li>
  );
}
