import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { GroupsPage } from '@/components/triage/groups-page';
import { ScanGate } from '@/components/shell/scan-gate';

export const metadata: Metadata = { title: 'Groups' };

export default function Page(): ReactNode {
  return (
    <ScanGate>
      <GroupsPage />
    </ScanGate>
  );
}
