import { pace } from '@/lib/pace';
import { replaceBlocks, selectBlockHeads, selectBlocks } from './tables/blocks';
import type { BlockHead, Replacement } from './tables/blocks';
import { ALL_TIME, deleteScans, selectScans, selectWatches } from './tables/scans';
import type { History } from './tables/history';
import { BlockWriter, decodeInto, indexOfTimes, slotsOf, type OpenBlock } from './block';
import { openStoredBlock } from './read';
import type { Series } from './series';
import { gapsBetween, thin, tierAtAge } from './tiers';

/** Forgets the scans that their age no longer calls for. Their samples go when their blocks are next packed. */
export async function thinScans(history: History, now: number): Promise<void> {
  const times = (await selectScans(history, ALL_TIME)).map(({ at }) => at);
  const kept = thin(times, gapsBetween(await selectWatches(history)), (time) => tierAtAge(now - time).stepMs);
  await deleteScans(
    history,
    times.filter((time) => !kept.has(time)),
  );
}

/** Merges the blocks that have aged into another tier with their neighbours there. */
export async function packShards(history: History, shards: readonly number[], now: number): Promise<void> {
  const runs = new Map<string, { tier: number; heads: BlockHead[] }>();
  for (const head of await selectBlockHeads(history, shards)) {
    const { tier, blockMs } = tierAtAge(now - head.to);
    const key = `${head.shard} ${tier} ${Math.floor(head.from / blockMs)}`;
    const run = runs.get(key) ?? { tier, heads: [] };
    runs.set(key, run);
    run.heads.push(head);
  }
  const due = [...runs.values()].filter(({ tier, heads }) => heads.some((head) => head.tier < tier));
  if (due.length === 0) return;

  const kept = new Set((await selectScans(history, ALL_TIME)).map(({ at }) => at));
  const replacements: Replacement[] = [];
  for (const { tier, heads } of due) replacements.push(await merge(history, heads, tier, kept));
  await replaceBlocks(history, replacements);
}

async function merge(
  history: History,
  heads: readonly BlockHead[],
  tier: number,
  kept: ReadonlySet<number>,
): Promise<Replacement> {
  const [first] = heads;
  if (!first) return { old: [], merged: [] };
  const { shard } = first;
  const starts = new Set(heads.map(({ from }) => from));
  const reaching = await selectBlocks(history, shard, { from: first.from, to: Math.max(...starts) });
  const old = reaching.filter(({ from }) => starts.has(from));
  const blocks: OpenBlock[] = [];
  for (const stored of old) {
    const block = await openStoredBlock(history, stored);
    if (block) blocks.push(block);
    await pace();
  }

  const times = blocks.flatMap((block) => block.times.filter((time) => kept.has(time))).sort((a, b) => a - b);
  const [from, to] = [times[0], times.at(-1)];
  const replaced = old.map(({ data, ...head }) => head);
  if (from === undefined || to === undefined) return { old: replaced, merged: [] };
  return { old: replaced, merged: [{ shard, tier, from, to, data: await rewrite(blocks, times) }] };
}

/** One series at a time, so that only one is ever held decoded. */
async function rewrite(blocks: readonly OpenBlock[], times: readonly number[]): Promise<Buffer> {
  const wanted = indexOfTimes(times);
  const sources = blocks
    .map((block) => ({ sections: block.sections, slots: slotsOf(block, wanted) }))
    .filter(({ slots }) => slots.some((slot) => slot >= 0));
  const writer = new BlockWriter(times);
  for (const name of new Set(sources.flatMap(({ sections }) => [...sections.keys()]))) {
    const series: Series = new Map();
    for (const { sections, slots } of sources) {
      const section = sections.get(name);
      if (section) decodeInto(series, times.length, section, slots);
    }
    writer.add(name, series);
    await pace();
  }
  return writer.finish();
}
