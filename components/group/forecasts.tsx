'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { GroupView } from '@/lib/monitor/views/group-view';
import { Outlooks } from './outlooks';
import { Partitions } from './partitions';

export interface ForecastsProps {
  group: GroupView;
  /** Offers previews of resets. Not for a recording, nor for a group that is only imagined. */
  actions: boolean;
}

/** The policies side by side, then the partitions, whose rulers mark where the chosen policy starts. */
export function Forecasts({ group, actions }: ForecastsProps): ReactNode {
  const [policy, setPolicy] = useQueryState('under');
  const outlook = group.outlooks.find(({ key }) => key === policy) ?? group.outlooks[0];
  return (
    <>
      {outlook && (
        <Outlooks group={group} actions={actions} chosen={outlook} onChoose={(key) => void setPolicy(key)} />
      )}
      {group.partitions.length > 0 && <Partitions group={group} actions={actions} outlook={outlook} />}
    </>
  );
}
