'use client';

import { usePathname, useSearchParams } from 'next/navigation';
import { useMemo, type ReactNode } from 'react';
import { EXPLAIN_PAGE } from '@/components/explain/explain-link';
import { chooseCluster, ClusterContext } from '@/components/query/cluster';
import { hasStatus } from '@/components/query/query-view';
import { useApiQuery, useRefreshOnScan } from '@/components/query/use-api';
import { Failed, Loading } from '@/components/ui/states';
import { listClusters } from '@/lib/api/clusters';
import { getSession } from '@/lib/api/session';
import { Banners } from './banners';
import { Header } from './header';
import { NoCluster, SignedOut, UnknownCluster } from './first-run';
import type { Theme } from './theme';

const HEALTH_POLL_MS = 2000;

/** The frame of every page. It finds out who is looking and at which cluster before it shows one. */
export function Shell({ theme, children }: { theme: Theme; children: ReactNode }): ReactNode {
  const sessionQuery = useApiQuery(getSession, {});
  const clustersQuery = useApiQuery(listClusters, {}, { live: false, everyMs: HEALTH_POLL_MS });
  const session = sessionQuery.data;
  const clusters = clustersQuery.data?.clusters;
  const signedOut = session?.canRead === false || hasStatus(clustersQuery.error, 401);
  const needsNoCluster = usePathname() === EXPLAIN_PAGE;
  const wanted = useSearchParams().get('cluster');
  const cluster = useMemo(
    () => (clusters && session && !signedOut ? chooseCluster(clusters, wanted, session) : null),
    [clusters, session, signedOut, wanted],
  );
  useRefreshOnScan(cluster?.health.scannedAt ?? null);

  function withoutCluster(): ReactNode {
    if (signedOut) return <SignedOut />;
    // Not before the answers: a cluster would then remount the page, and what was pasted would be lost.
    if (needsNoCluster && clusters && session) return children;
    if (clusters?.length === 0) return <NoCluster />;
    if (clusters && session) return <UnknownCluster name={wanted ?? ''} clusters={clusters} />;
    const error = clustersQuery.error ?? sessionQuery.error;
    if (!error) return <Loading what="the clusters" />;
    return <Failed title="Could not load the clusters" error={error} onRetry={() => location.reload()} />;
  }

  return (
    <ClusterContext value={cluster}>
      <a
        href="#main"
        className="fixed -top-20 left-2 z-50 rounded-lg border bg-surface px-3 py-2 focus:top-2"
      >
        Skip to the content
      </a>
      <Header cluster={cluster} serverError={clustersQuery.error} theme={theme} />
      <main
        id="main"
        key={cluster?.name}
        className="mx-auto flex max-w-[110rem] flex-col gap-3.5 px-4 pt-5 pb-12 md:px-7"
      >
        {cluster && !needsNoCluster && <Banners cluster={cluster} serverError={clustersQuery.error} />}
        {cluster ? children : withoutCluster()}
      </main>
    </ClusterContext>
  );
}
