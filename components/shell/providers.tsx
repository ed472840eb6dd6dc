'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { useState, type ReactNode } from 'react';

function createQueryClient(): QueryClient {
  // The server is often on this machine, so the browser's idea of being offline says nothing about it.
  const always = { networkMode: 'always', retry: false } as const;
  return new QueryClient({ defaultOptions: { queries: { ...always, gcTime: 30_000 }, mutations: always } });
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(createQueryClient);
  return (
    <NuqsAdapter>
      <QueryClientProvider client={client}>{children}</QueryClientProvider>
    </NuqsAdapter>
  );
}
