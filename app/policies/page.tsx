import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ScanGate } from '@/components/shell/scan-gate';
import { PoliciesPage } from '@/components/profile/policies-page';

export const metadata: Metadata = { title: 'Policies' };

export default function Page(): ReactNode {
  return (
    <ScanGate>
      <PoliciesPage />
    </ScanGate>
  );
}
