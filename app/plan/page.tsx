import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { PlanPage } from '@/components/reset/plan-page';

export const metadata: Metadata = { title: 'Plan' };

export default function Page(): ReactNode {
  return <PlanPage />;
}
