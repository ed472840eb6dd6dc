'use client';

import { ChevronDown, ExternalLink } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { GuessedClient } from '@/components/profile/client-guess';
import { describeProjection, ProjectionActions } from '@/components/projections/header';
import { useCluster } from '@/components/query/cluster';
import { Button, buttonClass } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { PageHeader } from '@/components/ui/headings';
import { ButtonLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import { apiUrl } from '@/lib/api/call';
import { refusalOf } from '@/lib/api/permissions';
import { getTimeline } from '@/lib/api/timeline';
import { CLIENT_TRAITS } from '@/lib/model/clients';
import type { GroupView } from '@/lib/monitor/views/group-view';
import type { CommitStyle } from '@/lib/model/profile';
import { ExportOffsets } from './export-offsets';
import { kindOf, StateBadge } from './group-labels';

/** Its menu and its forms bring two libraries that nothing else on the page needs. */
const TasksMenu = dynamic(async () => (await import('@/components/reset/tasks-menu')).TasksMenu, {
  loading: () => (
    <Button disabled>
      Tasks
      <ChevronDown aria-hidden />
    </Button>
  ),
});

const COMMIT_WORDS: Record<CommitStyle, string> = {
  never: 'never commits',
  auto: 'commits on a timer',
  'after-processing': 'commits after processing',
  transactional: 'commits in transactions',
};

export function GroupHeader({ group }: { group: GroupView }): ReactNode {
  const { id, profile } = group;
  const facts = [
    group.projection ? describeProjection(group.projection) : kindOf(group),
    profile.client && CLIENT_TRAITS[profile.client].name,
    profile.commits && COMMIT_WORDS[profile.commits],
    profile.isolation === 'read_committed' && 'read_committed',
    profile.owner && `owner ${profile.owner}`,
  ];
  return (
    <>
      <PageHeader
        title={<Name>{id}</Name>}
        actions={
          group.projection ? (
            <ProjectionActions id={id} projection={group.projection} />
          ) : (
            group.keepsCommits && <Actions group={group} />
          )
        }
      >
        <CopyButton text={id} label="Copy the group’s id" variant="ghost" size="icon" className="-mx-1.5" />
        <StateBadge state={group.state} members={group.members.length} />
        <span className="wrap-anywhere">{facts.filter(Boolean).join(' · ')}</span>
        <GuessedClient group={id} />
        {profile.runbook && <Runbook address={profile.runbook} />}
      </PageHeader>
      {profile.note && <p className="-mt-2 whitespace-pre-line text-muted wrap-anywhere">{profile.note}</p>}
    </>
  );
}

function Actions({ group }: { group: GroupView }): ReactNode {
  const { name: cluster, source, session } = useCluster();
  const refusal = refusalOf(session, 'operate', cluster, group.id);
  const params = { group: group.id };
  const whatIf = (
    <ButtonLink page="/what-if" params={{ ...params, scenario: 'commits-expire' }} variant="ghost">
      What if…
    </ButtonLink>
  );
  const exportOffsets = <ExportOffsets group={group.id} />;
  if (source === 'file')
    return (
      <>
        {whatIf}
        {exportOffsets}
      </>
    );
  return (
    <>
      <div className="flex flex-wrap max-sm:-ml-3 max-sm:w-full">
        {whatIf}
        <ButtonLink page="/audit" params={params} variant="ghost">
          Audit
        </ButtonLink>
        {exportOffsets}
        <a
          href={apiUrl(getTimeline, { cluster, query: { id: group.id } })}
          download
          className={buttonClass({ variant: 'ghost' })}
        >
          Export timeline
        </a>
      </div>
      <ButtonLink page="/profile" params={params}>
        {refusal ? 'Profile' : 'Edit profile'}
      </ButtonLink>
      {refusal ? (
        <span className="self-center text-xs text-muted">No resets: {refusal}</span>
      ) : (
        <TasksMenu group={group} />
      )}
      <ButtonLink page="/reset" params={params} variant="primary">
        Reset offsets…
      </ButtonLink>
    </>
  );
}

function Runbook({ address }: { address: string }): ReactNode {
  if (!/^https?:\/\//i.test(address)) return <span className="wrap-anywhere">runbook {address}</span>;
  return (
    <a href={address} target="_blank" rel="noreferrer" className="link inline-flex items-center gap-1">
      Runbook <ExternalLink aria-hidden className="size-3" />
    </a>
  );
}
