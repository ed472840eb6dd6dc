import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { RecordsPage } from '@/components/records/records-page';
import { firstValue, type PageProps } from '../search-params';

export async function generateMetadata({ searchParams }: PageProps): Promise<Metadata> {
  const topic = firstValue((await searchParams).topic);
  return { title: topic ? `Records of ${topic}` : 'Records' };
}

export default function Page(): ReactNode {
  return <RecordsPage />;
}
