import { MINUTE_MS, SECOND_MS } from '@/lib/text/time';
import type { PlanView } from './view';

export const DEFAULT_DEADLINE_MS = 15 * MINUTE_MS;

/** Traffic may rise while the plan waits. */
const RATE_HEADROOM = 2;
/** So that a stray record on a quiet topic does not refuse the plan. */
const LEAST_ROOM = 100;

/**
 * The most that a plan to latest may skip after waiting this long, unless the operator says otherwise.
 * The room for new records never carries it past the size that would have had to be acknowledged.
 */
export function defaultSkipBound(
  plan: Pick<PlanView, 'previewedTotals' | 'writeRate' | 'acknowledgeSkipsAbove'>,
  waitMs: number,
): bigint {
  const { previewedTotals, writeRate, acknowledgeSkipsAbove: limit } = plan;
  const { skips } = previewedTotals;
  if (writeRate === null) return skips;
  const room = Math.max(Math.ceil((RATE_HEADROOM * writeRate * waitMs) / SECOND_MS), LEAST_ROOM);
  const bound = skips + BigInt(room);
  return limit !== null && skips <= limit && bound > limit ? BigInt(limit) : bound;
}
