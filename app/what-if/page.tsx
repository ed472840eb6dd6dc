import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ScanGate } from '@/components/shell/scan-gate';
import { WhatIfPage } from '@/components/what-if/what-if-page';

export const metadata: Metadata = { title: 'What if' };

export default function Page(): ReactNode {
  return (
    <ScanGate>
      <WhatIfPage />
    </ScanGate>
  );
}
