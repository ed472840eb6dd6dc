import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TopicsPage } from '@/components/topic/topics-page';
import { ScanGate } from '@/components/shell/scan-gate';

export const metadata: Metadata = { title: 'Topics' };

export default function Page(): ReactNode {
  return (
    <ScanGate>
      <TopicsPage />
    </ScanGate>
  );
}
