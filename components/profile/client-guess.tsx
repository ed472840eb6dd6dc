'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { useApiQuery } from '@/components/query/use-api';
import { getProfile } from '@/lib/api/profiles';
import type { ClientGuess } from '@/lib/model/client-guess';
import { CLIENT_TRAITS } from '@/lib/model/clients';

export function Guess({ guess }: { guess: ClientGuess }): ReactNode {
  return (
    <span className="text-muted" title={`Guessed from ${guess.evidence}. No forecast uses this guess.`}>
      {CLIENT_TRAITS[guess.client].name} (a guess)
    </span>
  );
}

/** Shows nothing for a group that declares its client. */
export function GuessedClient({ group }: { group: string }): ReactNode {
  const { name: cluster } = useCluster();
  const { data } = useApiQuery(getProfile, { cluster, query: { group } });
  return data?.guess && data.profile.client === null && <Guess guess={data.guess} />;
}
