'use client';

import { useMemo } from 'react';
import { useCluster } from '@/components/query/cluster';
import { useApiQuery } from '@/components/query/use-api';
import { useDebounced } from '@/components/query/use-debounced';
import { createPlan } from '@/lib/api/plans';
import type { PlanView } from '@/lib/resets/plan/view';
import type { PlanRequestInput } from '@/lib/resets/plan/request';

const TYPING_PAUSE_MS = 300;

export interface Preview {
  plan: PlanView | undefined;
  error: Error | null;
  /** The plan on screen answers an earlier request, or is about to be replaced. */
  outdated: boolean;
  refresh: () => void;
}

/** A preview changes only when the request does or on `refresh`, never under the operator's hand. */
export function usePreview(request: PlanRequestInput | null): Preview {
  const wanted = JSON.stringify(request);
  const asked = useDebounced(wanted, TYPING_PAUSE_MS);
  const body = useMemo(() => JSON.parse(asked) as PlanRequestInput | null, [asked]);
  const query = useApiQuery(
    createPlan,
    { cluster: useCluster().name, body: body ?? { group: '' } },
    { enabled: body !== null, live: false, keepPrevious: true },
  );
  const outdated = asked !== wanted || query.isFetching || query.isPlaceholderData;
  return {
    plan: query.isError ? undefined : query.data,
    error: outdated ? null : query.error,
    outdated,
    refresh: () => void query.refetch(),
  };
}
