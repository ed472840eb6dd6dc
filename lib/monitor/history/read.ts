import { pace } from '@/lib/pace';
import { decodeRow } from '@/lib/store/rows';
import { selectBlocks, type StoredBlock } from './tables/blocks';
import { markPartial, type Scan } from './tables/scans';
import type { History } from './tables/history';
import { decodeInto, indexOfTimes, openBlock, slotsOf, type ColumnFilter, type OpenBlock } from './block';
import { shardOf, type Family, type Series } from './series';

/**
 * Null for a damaged block, whose scans are marked as partial. It throws if one of the scans that the
 * caller holds lacks that mark, since the caller would take a missing group for an absent one.
 */
export async function openStoredBlock(
  history: History,
  stored: StoredBlock,
  heldScans: readonly Scan[] = [],
): Promise<OpenBlock | null> {
  try {
    return decodeRow(history.store, 'history_blocks', () => openBlock(stored.data));
  } catch (failure) {
    await markPartial(history, stored);
    if (heldScans.some(({ at, partial }) => !partial && stored.from <= at && at <= stored.to)) throw failure;
    return null;
  }
}

/** The named series at the given scans, which are in order. One that was never recorded is empty. */
export async function readSeries(
  history: History,
  family: Family,
  names: Iterable<string>,
  scans: readonly Scan[],
  wants?: ColumnFilter,
): Promise<Map<string, Series>> {
  const result = new Map<string, Series>();
  const byShard = new Map<number, Map<string, Series>>();
  for (const name of names) {
    const [shard, series] = [shardOf(family, name), new Map()];
    result.set(name, series);
    byShard.set(shard, (byShard.get(shard) ?? new Map<string, Series>()).set(name, series));
  }
  const times = scans.map(({ at }) => at);
  const [from, to] = [times[0], times.at(-1)];
  if (from === undefined || to === undefined) return result;

  const wanted = indexOfTimes(times);
  for (const [shard, members] of byShard) {
    for (const stored of await selectBlocks(history, shard, { from, to })) {
      if (!times.some((time) => stored.from <= time && time <= stored.to)) continue;
      const block = await openStoredBlock(history, stored, scans);
      if (!block) continue;
      const slots = slotsOf(block, wanted);
      for (const [name, series] of members) {
        const section = block.sections.get(name);
        if (section) decodeInto(series, times.length, section, slots, wants);
        await pace();
      }
    }
  }
  return result;
}

export async function readOneSeries(
  history: History,
  family: Family,
  name: string,
  scans: readonly Scan[],
  wants?: ColumnFilter,
): Promise<Series> {
  return (await readSeries(history, family, [name], scans, wants)).get(name) ?? new Map();
}
