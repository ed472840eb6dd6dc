'use client';

import type { ReactNode } from 'react';
import { Failed } from '@/components/ui/states';

export default function ErrorPage({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return <Failed title="This page failed" error={error} onRetry={reset} />;
}
