import { DAY_MS, formatDuration, formatUtc } from '@/lib/text/time';
import { counted, listed } from '@/lib/text/words';
import { traitsOf } from '@/lib/model/clients';
import { countsFrom } from '@/lib/monitor/clocks/expiry';
import type { Profile } from '@/lib/model/profile';
import { keepsCommits, liveTopics } from '@/lib/model/rows';
import { partitionName, type GroupState } from '@/lib/model/snapshot';
import { failed, movesText, passed, pending, warning } from './checks';
import type { Change, Check, Plan } from './plan';
import { movesSince, type Move, type PlanRecord, type Reading } from './record';

export const HAS_MEMBERS = 'group-has-members';
export const COMMITS_MOVED = 'commits-moved';

/** What earlier scans saw of the group. Each is null when they saw no such thing, or there were none. */
export interface GroupPast {
  /** It was seen Empty at `since`, and became so after `notBefore`. Across gaps, members may have come and gone. */
  empty: { since: number; notBefore: number | null; hasGaps: boolean } | null;
  /** The recent period in which its commits were sampled. */
  observed: { from: number; to: number } | null;
  /** When commits that were not ours last moved with no members, if that was recent. */
  loneCommitAt: number | null;
  /** When its commits expire, if `__consumer_offsets` tells that exactly. */
  expiresAt?: number | null;
}

export function membersText({ members }: { members: Readonly<Plan['members']> }): string {
  return listed(
    members.map(({ clientId, id, host }) => `${clientId || id} on ${host.replace(/^\//, '')}`),
    5,
  );
}

export function existenceChecks({ request, group: id, kind }: Plan, { group }: Reading): Check[] {
  if (group && !keepsCommits(group)) {
    const what = group.type === 'share' ? 'a share group' : `a group of type ${group.protocolType}`;
    return [failed('not-a-consumer-group', 'The group keeps no commits', `${id} is ${what}.`)];
  }
  if (group) return [];
  if (kind === 'undo' || (kind === 'reset' && request?.createGroup)) {
    return [warning('creates-group', 'This creates the group', `${id} does not exist now.`)];
  }
  const advice = kind === 'reset' ? ' To create it, say so: --create-group, or createGroup.' : '';
  const detail = `Check the spelling of ${id}; its commits may also have expired.${advice}`;
  return [failed('group-not-found', 'The group does not exist', detail)];
}

/** Kafka lets a live group's commits be deleted on topics that no member reads. */
function deletesLeftovers({ kind, changes }: Plan, group: GroupState | undefined): boolean {
  if (kind !== 'delete-offsets' || !group?.members.length) return false;
  const read = liveTopics(group);
  return (
    group.members.every(({ subscribedTopics }) => subscribedTopics !== null) &&
    !changes.some(({ topic }) => read.has(topic))
  );
}

export function memberCheck(plan: Plan, { group }: Reading, past: GroupPast): Check {
  if (deletesLeftovers(plan, group)) {
    return passed('topics-not-read', 'No member reads these topics', 'To undo this, the group has to stop.');
  }
  if (group?.members.length) {
    const title = `The group has ${counted(group.members.length, 'member')}`;
    return failed(HAS_MEMBERS, title, `Stop ${membersText(group)}.`);
  }
  const { empty } = past;
  const since =
    group && empty && !empty.hasGaps
      ? `Empty since ${formatUtc(empty.since)}${empty.notBefore === null ? ' or earlier' : ''}.`
      : null;
  return passed('no-members', 'The group has no members', since ?? `Its state is ${group?.state ?? 'Dead'}.`);
}

/** Any of the group's commits shows that it is running, except where it may run. */
export function relevantMoves({ plan, baseline }: PlanRecord, reading: Reading): Move[] {
  const moves = movesSince(baseline, reading);
  if (!deletesLeftovers(plan, reading.group)) return moves;
  const names = new Set(plan.changes.map(partitionName));
  return moves.filter(({ name }) => names.has(name));
}

export function quietCheck(record: PlanRecord, reading: Reading, quietPeriod: number, armed: boolean): Check {
  const moves = relevantMoves(record, reading);
  const offsetOf = (change: Change): bigint | null => reading.commitOf(change)?.offset ?? null;
  // A plan that once waited has a later baseline than its preview.
  const sincePreview = (armed ? [] : record.plan.changes)
    .filter((change) => change.from !== offsetOf(change))
    .map((change) => ({ name: partitionName(change), from: change.from, to: offsetOf(change) }));
  const observed = reading.snapshot.scannedAt - record.baseline.at;
  if (moves.length > 0 || sincePreview.length > 0) {
    const cause =
      reading.group?.members.length || record.plan.projection
        ? ''
        : ' The group has no members, so this is another reset, or a consumer that assigns its own partitions, as Flink does.';
    const detail = `${movesText(moves.length > 0 ? moves : sincePreview, reading)}.${cause} Preview it again.`;
    return failed(COMMITS_MOVED, 'Commits have moved since the preview', detail);
  }
  if (Math.max(observed, 0) < quietPeriod) {
    const detail = `Before the write, the commits must have stood still for ${formatDuration(quietPeriod)}.`;
    return pending('quiet', 'Nothing is committing', detail);
  }
  return passed(
    'quiet',
    'Nothing is committing',
    `The commits were the same in readings ${formatDuration(observed)} apart.`,
  );
}

export function habitChecks(profile: Profile, past: GroupPast): Check[] {
  const { name, checkpointsDecide } = traitsOf(profile);
  const checks: Check[] = [];
  if (checkpointsDecide) {
    const detail = `The group is declared as ${name}, which starts from its own checkpoints. Start the job without them, and have it read the commits.`;
    checks.push(warning('checkpoints-decide', 'This may change nothing', detail));
  }
  if (past.loneCommitAt !== null) {
    const watched = past.observed ? `, in samples since ${formatUtc(past.observed.from)}` : '';
    const detail = `Commits last moved with no members by ${formatUtc(past.loneCommitAt)}${watched}. Whatever made them may commit again, over this.`;
    checks.push(warning('recent-commits', 'Something committed a short while ago', detail));
  }
  return checks;
}

export function expiryCheck({ group, snapshot, at }: Reading, profile: Profile, past: GroupPast): Check {
  const retention = snapshot.settings.offsetsRetentionMs;
  const period =
    retention === null ? 'offsets.retention.minutes (7 d by default)' : formatDuration(retention);
  const needed = profile.maxDowntimeMs ?? Math.min(DAY_MS, (retention ?? Infinity) / 2);
  const advice = 'Start a consumer before then.';
  if (!group || countsFrom(group) === 'commit') {
    const detail = `They are kept for ${period} ${group?.members.length ? 'after the group stops' : 'from this commit'}.`;
    return retention !== null && retention < needed
      ? warning('offsets-expire', 'These offsets expire soon', `${detail} ${advice}`)
      : passed('offsets-last', 'The offsets will last', detail);
  }
  const rule = `They go ${period} after the group became Empty, and a reset does not restart that clock.`;
  const { since = at, notBefore = null, hasGaps = false } = past.empty ?? {};
  if (retention === null) return warning('offsets-expire', 'These offsets may expire soon', rule);
  const earliest = past.expiresAt ?? (notBefore === null ? null : notBefore + retention);
  if (earliest === null) {
    const bound = `That is by ${formatUtc((hasGaps ? at : since) + retention)}, and may be much sooner.`;
    return warning('offsets-expire', 'These offsets may expire soon', `${rule} ${bound}`);
  }
  const detail = `${rule} That is at ${formatUtc(earliest)}${past.expiresAt ? '' : ' at the earliest'}.`;
  return earliest - at < needed
    ? warning('offsets-expire', 'These offsets expire soon', `${detail} ${advice}`)
    : passed('offsets-last', 'The offsets will last', detail);
}

/** Both groups running would process everything twice, and the old one is about to be deleted. */
export function renameChecks({ renamed }: PlanRecord, old: Reading | null): Check[] {
  if (!renamed || !old) return [];
  if (old.group?.members.length) {
    return [
      failed('source-has-members', `${renamed.group} still has members`, `Stop ${membersText(old.group)}.`),
    ];
  }
  const moves = movesSince(renamed.baseline, old);
  if (moves.length > 0) {
    return [
      failed(
        'source-moved',
        `The commits of ${renamed.group} have moved`,
        `${movesText(moves, old)}. Preview it again.`,
      ),
    ];
  }
  return [
    passed('source-stopped', `${renamed.group} has stopped`, 'A second plan deletes it after the copy.'),
  ];
}
