'use client';

import { createContext, use } from 'react';
import type { ClusterInfo } from '@/lib/api/clusters';
import type { Session } from '@/lib/api/session';
import type { QueryParams } from '@/lib/text/links';

export interface CurrentCluster extends ClusterInfo {
  session: Session;
  /** Why this viewer cannot change offsets here, as a sentence; null when they can. */
  readOnlyReason: string | null;
  /** The address of a page for this cluster. */
  href: (page: string, params?: QueryParams) => string;
}

export const ClusterContext = createContext<CurrentCluster | null>(null);

/** The cluster that `?cluster=` names, or the first. The shell renders no page without one. */
export function useCluster(): CurrentCluster {
  const cluster = use(ClusterContext);
  if (!cluster) throw new Error('useCluster needs the shell around it.');
  return cluster;
}

export function readOnlyReason(cluster: ClusterInfo, session: Session): string | null {
  if (cluster.source === 'file') return 'This is a recording, so nothing can be changed.';
  if (!cluster.allowWrites) {
    return `Writes are not allowed on ${cluster.name}. Start offsetscope with --allow-writes, or set allowWrites for the cluster in its configuration.`;
  }
  return session.canOperate ? null : 'You may read this cluster but not change it.';
}
