import type { Isolation, Note } from '@/lib/api/records';
import type { WholeRecord } from '@/lib/kafka/topic-reader';
import { isolationOf } from '@/lib/model/clients';
import type { Profile } from '@/lib/model/profile';
import { formatCount } from '@/lib/text/words';
import type { Lane } from './lane';

/** Unless one is asked for, a group's records are read as its forecasts assume that it reads them. */
export function isolationFor(asked: Isolation | undefined, profile: Profile | undefined): Isolation {
  return asked ?? (profile ? isolationOf(profile) : 'read_committed');
}

/** A client's default does not show that the application has kept it. */
function surelyReadsCommitted(profile: Profile): boolean {
  return (
    isolationOf(profile) === 'read_committed' && (profile.isolation !== null || profile.client === 'streams')
  );
}

/**
 * For a lane that went forward from the group's commit: how many records the group skips if it is moved past
 * each. It stops at an aborted record that the page leaves out and the group might be given.
 */
export function skipsOf(lane: Lane, profile: Profile): [WholeRecord, number][] {
  const hiddenFrom = surelyReadsCommitted(profile) ? null : lane.firstAborted;
  return lane.records
    .filter(({ offset }) => hiddenFrom === null || offset < hiddenFrom)
    .map((record, index) => [record, index + 1]);
}

/** Says where the page may differ from what the group's consumers are given. */
export function isolationNotes(lane: Lane, profile: Profile, isolation: Isolation): Note[] {
  const { partition, firstAborted, firstTransactional, place } = lane;
  if (firstAborted !== null && firstAborted < place.at && !surelyReadsCommitted(profile)) {
    const message = `Aborted records are left out from offset ${formatCount(firstAborted)} on, but the group may receive them. Include aborted transactions to see them, or to move the group past them.`;
    return [{ partition, code: 'aborted-records', message }];
  }
  const undeclared = profile.isolation === null && profile.client === null;
  if (
    isolation === 'read_uncommitted' &&
    undeclared &&
    firstTransactional !== null &&
    firstTransactional < place.at
  ) {
    const message =
      'Records of aborted and open transactions are shown too, as the Java consumer reads them by default. If the group reads committed records only, say so in its profile.';
    return [{ partition, code: 'isolation-assumed', message }];
  }
  return [];
}
