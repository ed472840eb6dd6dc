import { selectScans, selectWatches, type Scan, type Span } from './tables/scans';
import type { History } from './tables/history';
import { gapsBetween, thin } from './tiers';

export interface ChosenScan extends Scan {
  /** Scans were missed since the one chosen before. */
  afterGap: boolean;
}

export interface Period {
  scans: ChosenScan[];
  /** Cut to the period. */
  gaps: Span[];
  /** The first and last of all scans of the cluster. */
  recorded: Span | null;
}

/** About `most` scans, evenly spread over the part of the span that has any. */
export async function choosePeriod(history: History, span: Span, most: number): Promise<Period> {
  const [all, watches] = [await selectScans(history, span), await selectWatches(history)];
  const gaps = gapsBetween(watches)
    .map(({ from, to }) => ({ from: Math.max(from, span.from), to: Math.min(to, span.to) }))
    .filter(({ from, to }) => from < to);

  const times = all.map(({ at }) => at);
  // Doubling keeps the step, and so the chosen scans, the same from one refresh to the next.
  let stepMs = (span.to - span.from) / most;
  while (stepMs > 1 && stepMs / 2 >= ((times.at(-1) ?? 0) - (times[0] ?? 0)) / most) stepMs /= 2;
  const kept = times.length <= most ? new Set(times) : thin(times, gaps, () => stepMs);
  const scans = all
    .filter(({ at }) => kept.has(at))
    .map((scan, i, chosen) => {
      const before = chosen[i - 1]?.at ?? scan.at;
      return { ...scan, afterGap: gaps.some(({ from, to }) => from < scan.at && to > before) };
    });

  const [first] = watches;
  const last = watches.reduce((latest, { to }) => Math.max(latest, to), 0);
  return { scans, gaps, recorded: first ? { from: first.from, to: last } : null };
}
