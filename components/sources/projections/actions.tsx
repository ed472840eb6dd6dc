'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { ButtonLink } from '@/components/ui/links';
import { tagsOf, type ProjectionState } from '@/lib/sources/projections/state';

export function ProjectionActions({
  id,
  projection,
}: {
  id: string;
  projection: ProjectionState;
}): ReactNode {
  if (!useCluster().can.reset) return null;
  const { source, topics } = projection;
  // Named, so that those without a row are in the plan too.
  const topic = source === 'journal' ? tagsOf(projection).map(({ key }) => key) : topics;
  return (
    <>
      <ButtonLink page="/audit" params={{ group: id }} variant="ghost">
        Audit
      </ButtonLink>
      <ButtonLink page="/profile" params={{ group: id }}>
        Edit profile
      </ButtonLink>
      {(source === 'journal' || source === 'kafka') && (
        <ButtonLink page="/reset" params={{ group: id, topic }} variant="primary">
          Reset offsets…
        </ButtonLink>
      )}
    </>
  );
}
