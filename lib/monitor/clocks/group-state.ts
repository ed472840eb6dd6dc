import { z } from 'zod';
import { REBALANCING, type GroupState } from '@/lib/model/snapshot';
import { offsetEventSchema } from './offset-events';
import type { LastSeenTopic } from './last-seen';
import { longestScanGap, type Thresholds } from './thresholds';

const SAMPLES_IN_WINDOW = 12;
const MOST_REBALANCES_KEPT = 500;

const scanTime = z.number().nullable();

/** `read` and `written` are running totals of offsets. */
const sampleSchema = z.object({ at: z.number(), read: z.number(), written: z.number() });
export type Sample = z.output<typeof sampleSchema>;

export const groupStateSchema = z.object({
  /** The last scan that could read the group. */
  seenAt: scanTime,
  /** The last scan that showed members. */
  liveAt: scanTime,
  /** Since when it has had members, or has had none. */
  phaseSince: z.number(),
  /** The last scan that showed a commit changed. */
  movedAt: scanTime,
  membership: z.number(),
  rebalances: z.array(z.number()).readonly(),
  rebalancingSince: scanTime,
  /** Oldest first, and the last is of the last scan. */
  samples: z.array(sampleSchema).readonly(),
  events: z.array(offsetEventSchema).readonly(),
  /** Set while commits have vanished: the time of history's sample just before the last of them went. */
  vanished: z.object({ restoreAt: scanTime }).nullable(),
  /** The kinds of finding that the last scan raised, which take a little more to clear than to raise. */
  open: z.array(z.string()).readonly(),
});

/** All that is remembered of one group. Its size does not grow with time. */
export interface GroupMonitorState extends z.output<typeof groupStateSchema> {
  topics: ReadonlyMap<string, LastSeenTopic>;
}

export function newGroupState(now: number): GroupMonitorState {
  return {
    seenAt: null,
    liveAt: null,
    phaseSince: now,
    movedAt: null,
    membership: 0,
    rebalances: [],
    rebalancingSince: null,
    samples: [],
    events: [],
    vanished: null,
    open: [],
    topics: new Map(),
  };
}

export function hadMembers({ liveAt, seenAt }: GroupMonitorState): boolean {
  return liveAt !== null && liveAt === seenAt;
}

/** A sum, so that the order in which a broker lists the members does not matter. */
function membershipOf({ members }: GroupState): number {
  let sum = 0;
  for (const { id } of members) {
    let hash = 1;
    for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 16_777_619);
    sum = (sum + hash) | 0;
  }
  return sum;
}

/** Changes this scan's copy of the state. It comes last, since it replaces what that says of the scan before. */
export function observeMembers(
  state: GroupMonitorState,
  group: GroupState,
  now: number,
  thresholds: Thresholds,
): void {
  const [live, rebalancing] = [group.members.length > 0, REBALANCING.has(group.state)];
  const membership = membershipOf(group);
  const watched = state.seenAt !== null && now - state.seenAt <= longestScanGap(thresholds);
  if (live !== hadMembers(state)) state.phaseSince = now;
  if (!watched) state.rebalancingSince = null;

  const began = state.rebalancingSince === null && live && (rebalancing || membership !== state.membership);
  if (began && watched) state.rebalances = [...state.rebalances, now];
  if (state.rebalances.length > 0) {
    const recent = state.rebalances.filter((at) => now - at < thresholds.trendWindow);
    state.rebalances = recent.slice(-MOST_REBALANCES_KEPT);
  }
  state.rebalancingSince = rebalancing ? (state.rebalancingSince ?? now) : null;
  state.membership = membership;
  state.seenAt = now;
  if (live) state.liveAt = now;
}

/** Keeps a dozen samples over the window, and one just beyond it. */
export function withSample(earlier: readonly Sample[], step: Sample, { trendWindow }: Thresholds): Sample[] {
  const samples = [...earlier];
  const [before, last] = [samples.at(-2), samples.at(-1)];
  if (last && (step.at - last.at > 2 * trendWindow || step.at <= last.at)) samples.length = 0;
  else if (before && last && last.at - before.at < trendWindow / SAMPLES_IN_WINDOW) samples.pop();
  samples.push({
    at: step.at,
    read: (last?.read ?? 0) + step.read,
    written: (last?.written ?? 0) + step.written,
  });
  while (samples[1] && step.at - samples[1].at >= trendWindow) samples.shift();
  return samples;
}
