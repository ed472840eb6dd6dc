import type { Projection } from './schemas';
import type { Span } from './tables/scans';
import { isoTime } from '@/lib/text/time';
import type { ChosenScan } from './period';
import { advancesOf, consumed, deleted, paceAt, produced } from './rates';
import { KEPT_MS } from './tiers';
import { cellsAt, placementOf, type PartitionSeries } from './partition-series';

const SHORTEST_BASIS_MS = 20_000;

/**
 * Where the commit meets the end or the log start, if the rates hold. The commit and the end go at their
 * pace in the last quarter of the scans; the log start moves a segment at a time, so at its pace in all.
 */
export async function project(
  series: PartitionSeries,
  scans: readonly ChosenScan[],
  jumps: readonly Span[],
): Promise<Projection | null> {
  const [first, last, i] = [scans[0], scans.at(-1), scans.length - 1];
  const cells = cellsAt(series, i);
  if (!first || !last || placementOf(cells)?.position !== 'in-range' || cells.commit === cells.end)
    return null;

  const recentMs = Math.max((last.at - first.at) / 4, SHORTEST_BASIS_MS);
  const commit = paceAt(await advancesOf(consumed, [series], scans, jumps), scans, i, recentMs);
  if (!commit || commit.overMs < SHORTEST_BASIS_MS) return null;
  const end = paceAt(await advancesOf(produced, [series], scans), scans, i, commit.overMs);
  const start = paceAt(await advancesOf(deleted, [series], scans), scans, i, Infinity);
  if (!end || !start) return null;

  const closing = [
    { meets: 'end', distance: cells.end - cells.commit, perSecond: commit.perSecond - end.perSecond },
    {
      meets: 'log-start',
      distance: cells.commit - cells.start,
      perSecond: start.perSecond - commit.perSecond,
    },
  ] as const;
  const [soonest] = closing
    .filter(({ perSecond }) => perSecond > 0)
    .map(({ meets, distance, perSecond }) => ({ meets, seconds: Number(distance) / perSecond }))
    .sort((a, b) => a.seconds - b.seconds);
  if (!soonest || soonest.seconds * 1000 > KEPT_MS) return null;
  return {
    meets: soonest.meets,
    at: isoTime(last.at + Math.round(soonest.seconds * 1000)),
    offset: cells.commit + BigInt(Math.round(commit.perSecond * soonest.seconds)),
    basisMs: commit.overMs,
  };
}
