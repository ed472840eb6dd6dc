import { z } from 'zod';
import { REBALANCING, type GroupState } from '@/lib/model/snapshot';
import { incidentSchema } from './incidents';
import type { Sights } from './sights';
import { longestScanGap, type Thresholds } from './thresholds';

const SAMPLES_IN_WINDOW = 12;
const MOST_REBALANCES_KEPT = 500;

const scanTime = z.number().nullable();

/** `read` and `written` are running totals of offsets. */
const sampleSchema = z.object({ at: z.number(), read: z.number(), written: z.number() });
export type Sample = z.output<typeof sampleSchema>;

export const trackSchema = z.object({
  /** The last scan that could read the group. */
  seenAt: scanTime,
  /** The last scan that showed members. */
  liveAt: scanTime,
  /** Since when it has had members, or has had none. */
  phaseSince: z.number(),
  /** The last scan that showed a commit changed. */
  movedAt: scanTime,
  membership: z.number(),
  rebalances: z.array(z.number()),
  rebalancingSince: scanTime,
  /** Oldest first, and the last is of the last scan. */
  samples: z.array(sampleSchema),
  incidents: z.array(incidentSchema),
  /** Set while commits have vanished: the time of history's sample just before the last of them went. */
  vanished: z.object({ restoreAt: scanTime }).nullable(),
  /** The kinds of finding that the last scan raised, which take a little more to clear than to raise. */
  open: z.array(z.string()),
});

/** All that is remembered of one group. Its size does not grow with time. */
export interface Track extends z.output<typeof trackSchema> {
  topics: Map<string, Sights>;
}

export function newTrack(now: number): Track {
  return {
    seenAt: null,
    liveAt: null,
    phaseSince: now,
    movedAt: null,
    membership: 0,
    rebalances: [],
    rebalancingSince: null,
    samples: [],
    incidents: [],
    vanished: null,
    open: [],
    topics: new Map(),
  };
}

export function hadMembers({ liveAt, seenAt }: Track): boolean {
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

/** Comes last in a scan, since it replaces what the track says of the scan before. */
export function observeMembers(track: Track, group: GroupState, now: number, thresholds: Thresholds): void {
  const [live, rebalancing] = [group.members.length > 0, REBALANCING.has(group.state)];
  const membership = membershipOf(group);
  const watched = track.seenAt !== null && now - track.seenAt <= longestScanGap(thresholds);
  if (live !== hadMembers(track)) track.phaseSince = now;
  if (!watched) track.rebalancingSince = null;

  const began = track.rebalancingSince === null && live && (rebalancing || membership !== track.membership);
  if (began && watched) track.rebalances.push(now);
  if (track.rebalances.length > 0) {
    const recent = track.rebalances.filter((at) => now - at < thresholds.trendWindow);
    track.rebalances = recent.slice(-MOST_REBALANCES_KEPT);
  }
  track.rebalancingSince = rebalancing ? (track.rebalancingSince ?? now) : null;
  track.membership = membership;
  track.seenAt = now;
  if (live) track.liveAt = now;
}

/** Keeps a dozen samples over the window, and one just beyond it. */
export function addSample({ samples }: Track, step: Sample, { trendWindow }: Thresholds): void {
  const [before, last] = [samples.at(-2), samples.at(-1)];
  if (last && (step.at - last.at > 2 * trendWindow || step.at <= last.at)) samples.length = 0;
  else if (before && last && last.at - before.at < trendWindow / SAMPLES_IN_WINDOW) samples.pop();
  samples.push({
    at: step.at,
    read: (last?.read ?? 0) + step.read,
    written: (last?.written ?? 0) + step.written,
  });
  while (samples[1] && step.at - samples[1].at >= trendWindow) samples.shift();
}
