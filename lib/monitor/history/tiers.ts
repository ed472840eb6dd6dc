import type { Span } from './tables/scans';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/lib/text/time';

export const KEPT_MS = 30 * DAY_MS;

/** The tier of a block that holds one scan as it was written, until it is packed. */
export const UNPACKED = 0;

/**
 * From the age of `afterMs`, one sample is kept for each `stepMs`, in blocks of about `blockMs`.
 * At a scan every 10 s that is 360 + 300 + 168 + 60 + 92 samples: see docs/history.md for their size.
 */
const EVERY_SCAN = { tier: 1, afterMs: 0, stepMs: 1, blockMs: 10 * MINUTE_MS };
const TIERS = [
  EVERY_SCAN,
  { tier: 2, afterMs: HOUR_MS, stepMs: MINUTE_MS, blockMs: HOUR_MS },
  { tier: 3, afterMs: 6 * HOUR_MS, stepMs: 15 * MINUTE_MS, blockMs: 6 * HOUR_MS },
  { tier: 4, afterMs: 2 * DAY_MS, stepMs: 2 * HOUR_MS, blockMs: 2 * DAY_MS },
  { tier: 5, afterMs: 7 * DAY_MS, stepMs: 6 * HOUR_MS, blockMs: 5 * DAY_MS },
];

export function tierAtAge(ageMs: number): typeof EVERY_SCAN {
  return TIERS.findLast(({ afterMs }) => ageMs >= afterMs) ?? EVERY_SCAN;
}

/** The time between watches, oldest first. Those of two servers may overlap. */
export function gapsBetween(watches: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let watchedTo = watches[0]?.to ?? 0;
  for (const { from, to } of watches) {
    if (from > watchedTo) gaps.push({ from: watchedTo, to: from });
    watchedTo = Math.max(watchedTo, to);
  }
  return gaps;
}

/**
 * The first time in each step, the last of all, and both edges of each gap that is at least a step long.
 * Steps are counted from the epoch, so the choice does not shift as time passes.
 */
export function thin(
  times: readonly number[],
  gaps: readonly Span[],
  stepAt: (time: number) => number,
): Set<number> {
  const edges = new Set(gaps.flatMap(({ from, to }) => (to - from >= stepAt(from) ? [from, to] : [])));
  return new Set(
    times.filter((time, i) => {
      const [before, step] = [times[i - 1], stepAt(time)];
      if (before === undefined || i === times.length - 1 || edges.has(time)) return true;
      return Math.floor(before / step) < Math.floor(time / step);
    }),
  );
}
