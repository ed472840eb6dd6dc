import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ExplainPage } from '@/components/explain/explain-page';

export const metadata: Metadata = { title: 'Explain pasted output' };

export default function Page(): ReactNode {
  return <ExplainPage />;
}
