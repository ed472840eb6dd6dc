import { isoTime } from '@/lib/text/time';
import type { GroupFacts } from '../findings/group-facts';
import type { CatchUp, Clocks, TimeLag } from './clocks';
import { committedAt, countsFrom, expiryClock, type CommitTimes } from './expiry';
import { lossClock, type Threat, type Unread } from './loss';
import type { ScanContext } from './context';
import { lastSeenCommit, onlyMarkersUpTo, waitingSince } from './last-seen';
import type { Thresholds } from './thresholds';
import type { GroupMonitorState } from './group-state';
import { firstUnread, holdsNoRecord, holdsRecords, probedLogOf, timeLag, timeLagBetween } from './probed-log';

/** Java's auto-commit comes every 5 s, so a consumer that keeps up is this far behind by its commits. */
const USUAL_COMMIT_DELAY_MS = 5000;

/** One group with its past and its clocks, as the rules over time see it. */
export interface TimedFacts extends GroupFacts {
  now: number;
  thresholds: Thresholds;
  state: GroupMonitorState;
  clocks: Clocks;
  unread: readonly Unread[];
  lag: bigint;
  threats: readonly Threat[];
  /** For a group without members: since when nothing has used it, at the latest. */
  idleSince: number | null;
}

function oldestOf(unread: readonly Unread[], partial: boolean, { intervalMs }: Thresholds): TimeLag | null {
  let [minMs, maxMs] = [0, partial ? Infinity : 0];
  for (const { age } of unread) {
    minMs = Math.max(minMs, age?.minMs ?? 0);
    maxMs = Math.max(maxMs, age?.maxMs ?? Infinity);
  }
  if (maxMs === Infinity) return minMs === 0 ? null : timeLagBetween(minMs, null, intervalMs);
  return timeLagBetween(minMs, maxMs, intervalMs);
}

/** The rates are those of the last third of the trend window. */
function catchUpOf(
  { samples }: GroupMonitorState,
  { lag, oldest, stuck }: { lag: bigint; oldest: TimeLag | null; stuck: boolean },
  { trendWindow, intervalMs }: Thresholds,
): CatchUp {
  const last = samples.at(-1);
  const first = samples.findLast(({ at }) => last && last.at - at >= trendWindow / 3) ?? samples[0];
  const seconds = first && last ? (last.at - first.at) / 1000 : 0;
  const rate = (total: 'read' | 'written'): number | null =>
    first && last && seconds > 0 ? (last[total] - first[total]) / seconds : null;
  const [read, written] = [rate('read'), rate('written')];
  const rates = { readPerSecond: read, writtenPerSecond: written };

  if (oldest?.maxMs === 0) return { status: 'caught-up', ms: 0, ...rates };
  if (oldest === null && lag === 0n) return { status: 'unknown', ms: null, ...rates };
  if (read && (oldest?.maxMs ?? Infinity) <= 2 * intervalMs + USUAL_COMMIT_DELAY_MS) {
    return { status: 'caught-up', ms: 0, ...rates };
  }
  const tooEarly = read === 0 && seconds * 1000 < 2 * USUAL_COMMIT_DELAY_MS;
  if (read === null || written === null || tooEarly || lag === 0n)
    return { status: 'unknown', ms: null, ...rates };
  if (stuck || read <= written) return { status: 'not-catching-up', ms: null, ...rates };
  return { status: 'catching-up', ms: Math.round((1000 * Number(lag)) / (read - written)), ...rates };
}

/** `__consumer_offsets` can date a stop that came before we began to watch. */
function idleSinceOf(
  { group, rows }: GroupFacts,
  state: GroupMonitorState,
  commitTimes: CommitTimes | undefined,
): number {
  const seen = Math.max(state.phaseSince, state.movedAt ?? 0);
  if (!commitTimes?.current) return seen;
  let last = commitTimes.emptySince ?? state.liveAt ?? 0;
  for (const row of rows) if (row.commit) last = Math.max(last, committedAt(commitTimes, row) ?? seen);
  // Only a classic group records when its last member left.
  const lastMemberUnknown = countsFrom(group) === 'commit' && state.liveAt !== null;
  return last === 0 || lastMemberUnknown ? seen : Math.min(last, seen);
}

interface Backlog {
  unread: Unread[];
  lag: bigint;
  /** A partition has stood still for long with records waiting. */
  stuck: boolean;
  /** Why a partition is missing from `unread`, if one is. */
  unknown: string | null;
}

function backlogOf(
  { group, rows }: GroupFacts,
  state: GroupMonitorState,
  { logs, thresholds, snapshot }: ScanContext,
): Backlog {
  const backlog: Backlog = { unread: [], lag: 0n, stuck: false, unknown: group.problem?.message ?? null };
  const stuckSince = snapshot.scannedAt - thresholds.stalledAfter;
  let hasCommit = false;
  for (const row of rows) {
    if (row.position === 'never-committed') continue;
    const log = probedLogOf(logs, row);
    if (!log || !row.commit || row.lag === null) {
      backlog.unknown ??= row.problem?.message ?? 'A commit is beyond the end of its log.';
      continue;
    }
    hasCommit = true;
    const offset = firstUnread(log, row.commit.offset);
    const sure = holdsRecords(log, offset, log.end);
    if (!sure && holdsNoRecord(log, offset, log.end)) continue;
    backlog.unread.push({ row, log, offset, age: timeLag(log, offset), holdsRecords: sure });
    if (sure) backlog.lag += row.lag;
    backlog.stuck ||= (waitingSince(state.topics.get(row.topic), row.partition) ?? Infinity) <= stuckSince;
  }
  if (!hasCommit) backlog.unknown ??= 'It has no commit, so what it has not read is not known.';
  return backlog;
}

/** When retention takes the last marker of a quiet topic, the commit falls below the start with nothing lost. */
function lostOnlyMarkers(
  { rows }: GroupFacts,
  { topics }: GroupMonitorState,
  { logs }: ScanContext,
): boolean {
  return rows.every((row) => {
    if (row.position !== 'below-start') return true;
    const [log, commit] = [probedLogOf(logs, row), lastSeenCommit(topics.get(row.topic), row.partition)];
    return !!log && !!commit && onlyMarkersUpTo(log, commit, log.logStart);
  });
}

export function timedFactsOf(
  facts: GroupFacts,
  state: GroupMonitorState,
  commitTimes: CommitTimes | undefined,
  context: ScanContext,
): TimedFacts {
  const { group, rows } = facts;
  const { thresholds } = context;
  const now = context.snapshot.scannedAt;
  const { unread, lag, stuck, unknown } = backlogOf(facts, state, context);
  const oldest = oldestOf(unread, unknown !== null, thresholds);
  const { clock: loss, threats } = lossClock(unread, unknown, context);
  const empty = group.members.length === 0 && !group.problem;
  const loggedEmpty = commitTimes?.current ? commitTimes.emptySince : null;
  const clocks: Clocks = {
    oldestUnread: oldest,
    catchUp: catchUpOf(state, { lag, oldest, stuck }, thresholds),
    loss,
    expiry: expiryClock(facts, state, commitTimes, context),
    emptySince: empty ? isoTime(loggedEmpty ?? state.phaseSince) : null,
  };
  const idleSince = empty ? idleSinceOf(facts, state, commitTimes) : null;
  // Not a spread: V8 would give each result a shape of its own, which slows every rule.
  const { profile, leftovers, snapshot, knowledge } = facts;
  return {
    group,
    profile,
    rows,
    leftovers,
    snapshot,
    knowledge,
    lostOnlyMarkers: lostOnlyMarkers(facts, state, context),
    now,
    thresholds,
    state,
    clocks,
    unread,
    lag,
    threats,
    idleSince,
  };
}
