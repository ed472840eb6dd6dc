import { isoTime } from '@/lib/text/time';
import { aboutIn, warning } from './checks';
import { indexByPartition } from './partition-index';
import type { Sent } from './plan';
import { offsetAt, type Reading } from './reading';
import { OVERWROTE_PLAN, type Change, type Check } from './view';
import { maybeWritten } from './write';

export function withAftermath<Written extends Sent>(plan: Written, check: Check): Written {
  return { ...plan, write: { ...plan.write, aftermath: [...plan.write.aftermath, check] } };
}

/**
 * A write can arrive after that of a plan that was applied later. Gives both plans with that on record, or null
 * if the later one stands. `arrived` are the changes of `late` that have just been found written.
 */
export function crossed(
  late: Sent,
  arrived: readonly Change[],
  later: Sent,
  reading: Reading,
): [late: Sent, later: Sent] | null {
  const theirs = indexByPartition(maybeWritten(later.write));
  const hit = arrived.filter((change) => {
    const other = theirs(change);
    return other && other.to !== change.to && offsetAt(reading, change) !== other.to;
  });
  const [names] = aboutIn(reading)(hit, (all) => all);
  if (names === undefined) return null;

  // Once a consumer has read on, the order of the two can no longer be told.
  const did = hit.some((change) => offsetAt(reading, change) === change.to)
    ? 'overwrote'
    : 'may have overwritten';
  const message = `The write of plan ${late.proposal.id} arrived late, and ${did} this one on ${names}.`;
  const detail = `It ${did} plan ${later.proposal.id}, which was applied after it, on ${names}.`;
  const undoneBy = late.undoneBy === later.proposal.id ? null : late.undoneBy;
  return [
    withAftermath({ ...late, undoneBy }, warning(OVERWROTE_PLAN, 'This write arrived late', detail)),
    later.status === 'unsettled'
      ? withAftermath(later, warning('overwritten', 'The reset did not hold', message))
      : { ...later, secondLook: { status: 'overwritten', at: isoTime(reading.at), message } },
  ];
}
