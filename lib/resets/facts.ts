import { HOUR_MS } from '@/lib/text/time';
import type { ResetContext } from './context';
import type { Facts } from './guards/facts';
import type { Keeper, KeptReading } from './keeper';
import type { Proposal } from './plan/plan';
import { readingOf } from './plan/reading';
import { readFor } from './read';
import { writesSince } from './tables/audit';
import { pendingStepsOn } from './tables/plans';

/** As far back as a rhythm of commits is looked for. */
export const RECENT_COMMITS_MS = HOUR_MS;

export interface FreshFacts extends Facts {
  keeper: Keeper;
}

/** All the I/O that the guards need, beyond the reading. */
export async function factsAt(
  { store }: ResetContext,
  proposal: Proposal,
  reading: KeptReading,
): Promise<FreshFacts> {
  const { id, partner, baseline } = proposal;
  const { keeper, snapshot, at } = reading;
  const writes = await writesSince(store, proposal, Math.min(baseline.at, at - RECENT_COMMITS_MS));
  const [rival = null] = (await pendingStepsOn(store, proposal)).flatMap((other) =>
    other.step === 'fire' && other.id !== id && Date.parse(other.at) > at
      ? { id: other.id, deadline: other.at }
      : [],
  );
  return {
    ...(await keeper.evidence(proposal, reading, writes)),
    keeper,
    partner: partner && readingOf(snapshot, partner.group, at),
    otherWrites: writes.filter(({ planId }) => planId !== id),
    rival,
  };
}

export async function freshFacts(context: ResetContext, proposal: Proposal): Promise<FreshFacts> {
  const others = proposal.partner ? [proposal.partner.group] : [];
  return factsAt(context, proposal, await readFor(context.cluster, proposal, others));
}
