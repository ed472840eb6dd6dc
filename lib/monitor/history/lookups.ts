import { z } from 'zod';
import { Failure } from '@/lib/errors';
import { partitionName } from '@/lib/model/snapshot';
import { offsetSchema, topicPartitionSchema } from '@/lib/model/values';
import { selectEvents } from './tables/events';
import { selectLastSeenGroups } from './tables/groups';
import { ALL_TIME, selectScans, selectWatches, type Scan, type Span } from './tables/scans';
import type { History } from './tables/history';
import { decodeRows } from '@/lib/store/rows';
import { formatUtc } from '@/lib/text/time';
import { compare } from '@/lib/text/words';
import { COMMITS_GONE } from './changes';
import { commitsIn, presenceAt, type SeenCommits } from './commits';
import { readOneSeries } from './read';
import { cellOf, MEMBERS, OWN_LANE, type Series } from './series';
import { gapsBetween } from './tiers';

const MOST_GONE_EVENTS = 1000;

function noHistory(time: number, cause: string): Failure {
  return new Failure('refused', 'no-history', `There is no history for ${formatUtc(time)}: ${cause}`);
}

/**
 * A group's commits in the last sample at or before a time. Refuses where that sample may be far out.
 * The very time of the sample before commits vanished gives each vanished one as it was last seen,
 * however history has been thinned since, and also those that had vanished earlier.
 */
export async function commitsAt(history: History, group: string, time: number): Promise<SeenCommits> {
  const gone = (await vanishedCommits(history, group)).filter(({ sampledAt }) => sampledAt <= time);
  if (!gone.some(({ sampledAt }) => sampledAt === time)) return sampleAt(history, group, time);
  const sample = await sampleAt(history, group, time).catch((error: unknown) => {
    if (error instanceof Failure) return null;
    throw error;
  });
  const layers = [...(sample ? [sample] : []), ...gone].sort((a, b) => a.sampledAt - b.sampledAt);
  const commits = new Map(
    layers.flatMap((layer) => layer.commits.map((commit) => [partitionName(commit), commit])),
  );
  const usesSample = sample?.commits.some((commit) => commits.get(partitionName(commit)) === commit);
  return {
    sampledAt: sample && usesSample ? sample.sampledAt : time,
    commits: [...commits.values()].sort((a, b) => compare(a.topic, b.topic) || a.partition - b.partition),
    unknown: sample?.unknown.filter((partition) => !commits.has(partitionName(partition))) ?? [],
  };
}

async function sampleAt(history: History, group: string, time: number): Promise<SeenCommits> {
  const scan = await scanCovering(history, time);
  const series = await readOneSeries(history, 'commits', group, [scan]);
  const presence = presenceAt(series, scan, 0);
  if (presence === 'seen') return commitsIn(series, scan, 0);
  const thinnedMeanwhile = (await scanCovering(history, time)).at !== scan.at;
  if (thinnedMeanwhile) return sampleAt(history, group, time);
  const cause = presence === 'absent' ? 'did not exist' : 'could not be read';
  throw noHistory(time, `in the scan of ${formatUtc(scan.at)}, group ${group} ${cause}.`);
}

async function scanCovering(history: History, time: number): Promise<Scan> {
  const scans = await selectScans(history, ALL_TIME);
  const [first, last] = [scans[0], scans.at(-1)];
  if (!first || !last) {
    throw noHistory(
      time,
      'none is kept for this cluster. `offsetscope serve` records it, in its --data-dir.',
    );
  }
  const scan = scans.findLast(({ at }) => at <= time);
  if (!scan) throw noHistory(time, `it begins at ${formatUtc(nextSecond(first.at))}.`);
  if (time > last.at) throw noHistory(time, `it ends at ${formatUtc(last.at)}.`);
  const gap = gapsBetween(await selectWatches(history)).find(({ from, to }) => from < time && time < to);
  if (!gap) return scan;
  const edges = `${formatUtc(gap.from)} and ${formatUtc(nextSecond(gap.to))}`;
  throw noHistory(time, `no scan was recorded between ${edges}. Choose a time outside that gap.`);
}

/** Times are shown in whole seconds, and one that a message offers must work when typed. */
function nextSecond(time: number): number {
  return Math.ceil(time / 1000) * 1000;
}

export interface MemberlessMoves {
  /** The first and last samples of the group in the period; null when there is none. */
  observed: Span | null;
  /** Each pair of samples between which a commit moved although neither showed a member, oldest first. */
  moves: Span[];
}

/** Finds commits by Flink, by manual assignment or by a reset. A move's span holds the time of the commit. */
export async function memberlessMoves(
  history: History,
  group: string,
  period: Span,
): Promise<MemberlessMoves> {
  const scans = await selectScans(history, period);
  const series = await readOneSeries(history, 'commits', group, scans);
  const gaps = gapsBetween(await selectWatches(history));
  const memberless = (sample: number): boolean => cellOf(series, OWN_LANE, MEMBERS, sample) === 0n;
  const result: MemberlessMoves = { observed: null, moves: [] };
  for (const [sample, scan] of scans.entries()) {
    if (presenceAt(series, scan, sample) !== 'seen') continue;
    result.observed = { from: result.observed?.from ?? scan.at, to: scan.at };
    const before = scans[sample - 1];
    if (!before || !memberless(sample - 1) || !memberless(sample) || !movedAt(series, sample)) continue;
    // Members may have come and gone while nobody was watching.
    if (gaps.some(({ from, to }) => from < scan.at && to > before.at)) continue;
    result.moves.push({ from: before.beganAt, to: scan.at });
  }
  return result;
}

function movedAt(series: Series, sample: number): boolean {
  return [...series].some(
    ([topic, lane]) =>
      topic !== OWN_LANE &&
      [...lane.values()].some((column) => {
        const [before = -1n, after = -1n] = [column[sample - 1], column[sample]];
        return after >= 0n && before >= -1n && before !== after;
      }),
  );
}

export interface EmptyPeriod {
  /** The first scan that showed it Empty, with no other state seen since. */
  since: number;
  /** It became Empty after this. Null when it already was when first seen. */
  notBefore: number | null;
  /** Scans were missed since then, so members may have come and gone. */
  hasGaps: boolean;
}

/** Null unless the group was Empty when last seen. */
export async function emptySince(history: History, group: string): Promise<EmptyPeriod | null> {
  const [seen] = await selectLastSeenGroups(history, group);
  if (seen?.state !== 'Empty') return null;
  const { since, notBefore } = seen;
  return {
    since,
    notBefore,
    hasGaps: gapsBetween(await selectWatches(history)).some(({ to }) => to > since),
  };
}

const goneSchema = z.object({
  sampledAt: z.number(),
  commits: z.array(topicPartitionSchema.extend({ offset: offsetSchema })),
});

export type VanishedCommits = z.output<typeof goneSchema> & { goneAt: number };

/** Each time that commits disappeared, by themselves or with their group, as they were last seen. Oldest first. */
export async function vanishedCommits(history: History, group: string): Promise<VanishedCommits[]> {
  const events = await selectEvents(history, {
    ...ALL_TIME,
    group,
    kinds: [COMMITS_GONE],
    newest: MOST_GONE_EVENTS,
  });
  return decodeRows(history.store, 'history_events', events, ({ at, detail }) => ({
    goneAt: at,
    ...goneSchema.parse(detail),
  }));
}
