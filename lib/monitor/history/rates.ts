import { pace } from '@/lib/pace';
import type { Span } from './tables/scans';
import type { ChosenScan } from './period';
import { NONE } from './series';
import { cellsAt, type Cells, type PartitionSeries } from './partition-series';

/** Consumers commit every few seconds, so over less than this a steady one would look like spikes. */
const SHORTEST_WINDOW_MS = 30_000;

/** How far something moved between two scans: null when that is not a rate, `absent` when it is not there. */
type Step = (before: Cells, after: Cells) => bigint | null | 'absent';

/** For each scan, how far something moved since the one before. */
export type Advances = (bigint | null)[];

function sameLog(before: Cells, after: Cells): boolean {
  if (before.end < 0n || before.start < 0n || before.topicId !== after.topicId) return false;
  return after.end >= before.end && after.start >= before.start;
}

export const produced: Step = (before, after) => {
  if (before.end === NONE && after.end === NONE) return 'absent';
  return sameLog(before, after) ? after.end - before.end : null;
};

export const deleted: Step = (before, after) => (sameLog(before, after) ? after.start - before.start : null);

export const consumed: Step = (before, after) => {
  if (before.commit === NONE && after.commit === NONE) return 'absent';
  if (before.commit < 0n || after.commit < before.commit || !sameLog(before, after)) return null;
  if (after.commit === before.commit) return 0n;
  // From out of range a consumer moves by its reset policy, not by reading.
  const wasInRange = before.start <= before.commit && before.commit <= before.end;
  return wasInRange && after.commit <= after.end ? after.commit - before.commit : null;
};

/** Summed over the partitions. `jumps` are the periods in which offsets are known to have been set, not read. */
export async function advancesOf(
  step: Step,
  partitions: readonly PartitionSeries[],
  scans: readonly ChosenScan[],
  jumps: readonly Span[] = [],
): Promise<Advances> {
  const sums = scans.map((): ReturnType<Step> => 'absent');
  for (const series of partitions) {
    let before = cellsAt(series, 0);
    for (let i = 1; i < scans.length; i++) {
      const [sum = null, after] = [sums[i], cellsAt(series, i)];
      const moved = sum === null ? null : step(before, after);
      if (moved !== 'absent') sums[i] = typeof sum === 'bigint' && moved !== null ? sum + moved : moved;
      before = after;
    }
    await pace();
  }
  return scans.map(({ at, afterGap }, i) => {
    const [sum, began = at] = [sums[i], scans[i - 1]?.beganAt];
    const jumped = jumps.some(({ from, to }) => from <= at && to > began);
    return typeof sum === 'bigint' && !afterGap && !jumped ? sum : null;
  });
}

export interface Pace {
  perSecond: number;
  overMs: number;
}

/** The mean over the `windowMs` before a scan, or back to the last break if that is nearer. */
export function paceAt(
  advances: Advances,
  scans: readonly ChosenScan[],
  i: number,
  windowMs: number,
): Pace | null {
  let [sum, overMs] = [0n, 0];
  for (let j = i; j > 0 && overMs < windowMs; j--) {
    const advance = advances[j] ?? null;
    if (advance === null) break;
    sum += advance;
    overMs += (scans[j]?.at ?? 0) - (scans[j - 1]?.at ?? 0);
  }
  return overMs > 0 ? { perSecond: (Number(sum) * 1000) / overMs, overMs } : null;
}

export function ratesOf(advances: Advances, scans: readonly ChosenScan[]): (number | null)[] {
  return scans.map((_, i) => paceAt(advances, scans, i, SHORTEST_WINDOW_MS)?.perSecond ?? null);
}
