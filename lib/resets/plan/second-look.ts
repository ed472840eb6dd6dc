import { formatDuration, isoTime } from '@/lib/text/time';
import { partitionName } from '@/lib/model/snapshot';
import { isOutsideLog } from './changes';
import { movesText, warning, withChecks } from './checks';
import type { Change, Plan } from './plan';
import { settle } from './read-back';
import type { Move, Reading } from './record';

/** Later than this, ordinary consuming hides whatever happened just after the write. */
const TOO_LATE_MS = 10 * 60_000;

/** A write that got no answer and was not there to read back may still be on its way. */
function mayYetArrive({ result, error }: Change): boolean {
  return result === 'not-written' && error === null;
}

export function scheduleSecondLook(plan: Plan, dueAt: number): Plan {
  if (plan.status === 'refused' && !plan.changes.some(mayYetArrive)) return plan;
  const message = 'The commits will be read again shortly.';
  return { ...plan, secondLook: { status: 'due', at: isoTime(dueAt), message } };
}

/**
 * A consumer that starts from the new offset only moves forward. One that was running all along puts its
 * own position back: behind a skip, or at the old offset or past it after a rewind. The broker accepted the
 * write, so members have joined since and have read the new offset.
 */
function isOverwritten(change: Change, now: bigint | null, hasMembers: boolean): boolean {
  const { from, to } = change;
  if (now === null) return true;
  if (to === null || isOutsideLog(change)) return !hasMembers;
  return now < to || (!hasMembers && from !== null && from > to && now >= from);
}

export function lookAgain(earlier: Plan, reading: Reading): Plan {
  const at = isoTime(reading.at);
  const elapsed = reading.at - Date.parse(earlier.finishedAt ?? at);
  if (reading.at - Date.parse(earlier.secondLook?.at ?? at) > TOO_LATE_MS) {
    const message = 'Nothing was running to read the commits again in time.';
    return { ...earlier, secondLook: { status: 'missed', at, message } };
  }
  const commitOf = (change: Change): bigint | null => reading.commitOf(change)?.offset ?? null;
  const arrivedLate = earlier.changes.some(
    (change) => mayYetArrive(change) && commitOf(change) !== change.from,
  );
  const known = earlier.changes.filter(({ result }) => result === 'written');
  const plan = arrivedLate
    ? settle(earlier, new Map(known.map((change) => [partitionName(change), null])), reading)
    : earlier;

  const hasMembers = !!reading.group?.members.length;
  const moved = plan.changes.filter(
    (change) => change.result === 'written' && commitOf(change) !== change.to,
  );
  const overwritten = moved.filter((change) => isOverwritten(change, commitOf(change), hasMembers));
  const moveOf = (change: Change): Move => ({
    name: partitionName(change),
    from: change.to,
    to: commitOf(change),
  });
  const later = `${formatDuration(elapsed)} later`;
  if (overwritten.length > 0) {
    const suspect = plan.projection ? 'The projection' : 'A consumer that assigns its own partitions';
    const cause = hasMembers ? '' : ` ${suspect} may still be running: stop it, and reset again.`;
    const message = `${later}, something had committed over it: ${movesText(overwritten.map(moveOf), reading)}.${cause}`;
    const checks = [
      ...plan.checks.filter(({ code }) => code !== 'overwritten'),
      warning('overwritten', 'The reset did not hold', message),
    ];
    return withChecks({ ...plan, secondLook: { status: 'overwritten', at, message } }, checks);
  }
  if (moved.length === 0) {
    return { ...plan, secondLook: { status: 'intact', at, message: `The commits were unchanged ${later}.` } };
  }
  const who = hasMembers
    ? 'A consumer had started and read on'
    : 'The commits had moved forward, with no members to be seen';
  const message = `${who} ${later}: ${movesText(moved.map(moveOf), reading)}.`;
  return { ...plan, secondLook: { status: 'consuming', at, message } };
}
