import type { ReactNode } from 'react';
import { PageHeader } from '@/components/ui/headings';
import { GroupList } from './group-list';

export function GroupsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Groups" />
      <GroupList />
    </>
  );
}
