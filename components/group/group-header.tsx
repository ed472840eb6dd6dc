'use client';

import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { TasksMenu } from '@/components/reset/tasks-menu';
import { CopyButton } from '@/components/ui/copy-button';
import { PageHeader } from '@/components/ui/headings';
import { ButtonLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import { CLIENT_TRAITS } from '@/lib/offsets/clients';
import type { GroupView } from '@/lib/offsets/group-view';
import type { CommitStyle } from '@/lib/offsets/profile';
import { kindOf, StateBadge } from './group-labels';

const COMMIT_WORDS: Record<CommitStyle, string> = {
  never: 'never commits',
  auto: 'commits on a timer',
  'after-processing': 'commits after processing',
  transactional: 'commits in transactions',
};

export function GroupHeader({ group }: { group: GroupView }): ReactNode {
  const { source } = useCluster();
  const { id, profile, keepsCommits } = group;
  const facts = [
    kindOf(group),
    profile.client && CLIENT_TRAITS[profile.client].name,
    profile.commits && COMMIT_WORDS[profile.commits],
    profile.isolation === 'read_committed' && 'read_committed',
    profile.owner && `owner ${profile.owner}`,
  ];
  const actions = source === 'live' && keepsCommits && (
    <>
      <ButtonLink page="/audit" params={{ group: id }} variant="ghost">
        Audit
      </ButtonLink>
      <ButtonLink page="/profile" params={{ group: id }}>
        Edit profile
      </ButtonLink>
      <TasksMenu group={group} />
      <ButtonLink page="/reset" params={{ group: id }} variant="primary">
        Reset offsets…
      </ButtonLink>
    </>
  );

  return (
    <>
      <PageHeader title={<Name>{id}</Name>} actions={actions}>
        <CopyButton text={id} label="Copy the group’s id" variant="ghost" size="icon" className="-mx-1.5" />
        <StateBadge state={group.state} members={group.members.length} />
        <span className="wrap-anywhere">{facts.filter(Boolean).join(' · ')}</span>
        {profile.runbook && <Runbook address={profile.runbook} />}
      </PageHeader>
      {profile.note && <p className="-mt-2 whitespace-pre-line text-muted wrap-anywhere">{profile.note}</p>}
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
