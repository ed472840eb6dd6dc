import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ProfilePage } from '@/components/profile/profile-page';
import { ScanGate } from '@/components/shell/scan-gate';
import { firstValue, type PageProps } from '../search-params';

export const metadata: Metadata = { title: 'Profile' };

export default async function Page({ searchParams }: PageProps): Promise<ReactNode> {
  const group = firstValue((await searchParams).group);
  return (
    <ScanGate>
      <ProfilePage group={group} />
    </ScanGate>
  );
}
