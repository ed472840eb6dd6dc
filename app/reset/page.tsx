import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ResetPage } from '@/components/reset/reset-page';

export const metadata: Metadata = { title: 'Reset offsets' };

export default function Page(): ReactNode {
  return <ResetPage />;
}
