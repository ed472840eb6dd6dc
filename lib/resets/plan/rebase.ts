import { logOf } from '@/lib/model/snapshot';
import { isCurrent, measured } from './changes';
import { aboutIn, failed, offsetText } from './checks';
import type { Change, Check, Plan } from './plan';
import type { Reading } from './record';

export const WHEN_STOPPED_RULE =
  'Commits move while a group shuts down. Earliest and latest are resolved when the plan fires; an offset ' +
  "or a time stands. It is refused if a shift's base has moved, if a skip has turned into a rewind or a " +
  'rewind into a skip, or if a partition chosen as uncommitted or out of range has been committed since.';

/** The changes as they would be written now. Only earliest follows the log, and latest once a plan is armed. */
export function rebased(changes: readonly Change[], reading: Reading, armed: boolean): Change[] {
  return changes.map((change) => {
    const log = logOf(reading.snapshot, change);
    const followed = { earliest: log?.logStart, latest: armed ? log?.end : null, commit: null, fixed: null };
    const to = followed[change.basis] ?? change.to;
    if (to === change.to && change.result === null && isCurrent(change, log, reading)) return change;
    const moved = to !== change.to && {
      to,
      previewedTo: change.previewedTo ?? change.to,
      toTime: null,
      toMetadata: '',
    };
    return measured({ ...change, ...moved, result: null, readBack: null, error: null }, reading);
  });
}

/** Positive for a skip and negative for a rewind. A partition without a commit has read nothing. */
function direction(from: bigint | null, to: bigint): number {
  if (from === null) return 1;
  return Math.sign(Number(to - from));
}

/** Why an armed plan no longer means what its preview showed. */
export function driftChecks({ changes, request }: Plan, reading: Reading): Check[] {
  const about = aboutIn(reading);
  const drifted = changes
    .map((change) => ({ ...change, now: reading.commitOf(change)?.offset ?? null }))
    .filter(({ from, now }) => from !== now);
  const moveOf = ({ from, now }: (typeof drifted)[number]): string =>
    `The first went from ${offsetText(from)} to ${offsetText(now)}. Preview it again.`;
  const fixed = drifted.flatMap(({ to, ...change }) =>
    change.basis === 'fixed' && to !== null ? { ...change, to } : [],
  );
  // A quiet partition that was to stay put may read on while the group stops: a replay from a time stands.
  const rewinding = fixed.filter(({ from, now, to }) => direction(from, to) > 0 && direction(now, to) < 0);
  const skipping = fixed.filter(({ from, now, to }) => direction(from, to) <= 0 && direction(now, to) > 0);
  const narrowed = request?.onlyUncommitted || request?.onlyOutOfRange;
  return [
    ...about(
      drifted.filter(({ basis }) => basis === 'commit'),
      (names, first) =>
        failed(
          'base-moved',
          'The commit that the target counts from has moved',
          `On ${names}. ${moveOf(first)}`,
        ),
    ),
    ...about(rewinding, (names, first) =>
      failed(
        'skip-became-rewind',
        'A skip has turned into a rewind',
        `The group read past the target on ${names}. ${moveOf(first)}`,
      ),
    ),
    ...about(skipping, (names, first) =>
      failed(
        'rewind-became-skip',
        'A rewind has turned into a skip',
        `The commit fell behind the target on ${names}. ${moveOf(first)}`,
      ),
    ),
    ...about(narrowed ? drifted : [], (names, first) =>
      failed(
        'scope-changed',
        'Partitions have been committed since they were chosen',
        `On ${names}. ${moveOf(first)}`,
      ),
    ),
  ];
}
