import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TopicPage } from '@/components/topic/topic-page';
import { ScanGate } from '@/components/shell/scan-gate';
import { firstValue, type PageProps } from '../search-params';

export async function generateMetadata({ searchParams }: PageProps): Promise<Metadata> {
  return { title: firstValue((await searchParams).name) || 'Topic' };
}

export default async function Page({ searchParams }: PageProps): Promise<ReactNode> {
  const name = firstValue((await searchParams).name);
  return (
    <ScanGate>
      <TopicPage name={name} />
    </ScanGate>
  );
}
