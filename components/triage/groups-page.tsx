'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { PageHeader } from '@/components/ui/headings';
import { ButtonLink } from '@/components/ui/links';
import { GroupList } from './group-list';

export function GroupsPage(): ReactNode {
  const { can } = useCluster();
  return (
    <>
      <PageHeader
        title="Groups"
        actions={
          can.reset && (
            <ButtonLink page="/reset" params={{ create: true }}>
              Create a group…
            </ButtonLink>
          )
        }
      />
      <GroupList />
    </>
  );
}
