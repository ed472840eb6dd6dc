import { logOf, partitionName, type Problem, type TopicPartition } from '@/lib/model/snapshot';
import { formatCount } from '@/lib/text/words';
import { changeFor, clamp, noted, type Aim } from '../plan/changes';
import { aboutIn, failed, nameIn, offsetText, warning } from '../plan/checks';
import type { Reading } from '../plan/reading';
import { badRequest, type PlanRequest } from '../plan/request';
import type { Change, Check, Notice } from '../plan/view';
import { among } from './scope';

export interface Resolution {
  changes: Change[];
  remarks: Check[];
}

export interface Bounds {
  logStart: bigint;
  end: bigint;
}

export type Destination = Omit<Aim, keyof TopicPartition>;

/** Where a mode sends one partition. Null is a shift of a partition that has no commit. */
export type Aimer = (place: TopicPartition, bounds: Bounds) => Destination | { problem: Problem } | null;

const EDITED: Notice = { code: 'edited', message: 'edited' };

/** As kafka-consumer-groups does, an offset outside the log becomes the nearest end of it. */
export function clamped(
  wanted: bigint,
  { logStart, end }: Bounds,
  aim: Omit<Destination, 'to'>,
): Destination {
  const to = clamp(wanted, logStart, end);
  if (to === wanted) return { to, ...aim };
  const message = `${formatCount(wanted)} is ${wanted < to ? 'before the log start' : 'beyond the end'}`;
  const notes = [...(aim.notes ?? []), { code: 'clamped', message }];
  // A commit that is carried from beyond the end and put at the end has not read what lies before it.
  return { to, basis: aim.basis, carried: aim.carried && wanted < to, requested: wanted, notes };
}

function overridesOf(
  { overrides }: PlanRequest,
  scope: readonly TopicPartition[],
  reading: Reading,
): Map<string, bigint> {
  const offsets = new Map<string, bigint>();
  if (overrides.length === 0) return offsets;
  const isInScope = among(scope);
  for (const override of overrides) {
    const [name, shown] = [partitionName(override), nameIn(reading, override)];
    if (!isInScope(override)) throw badRequest(`${shown} has an offset of its own, but is not in the scope.`);
    if ((offsets.get(name) ?? override.offset) !== override.offset) {
      throw badRequest(`${shown} is given two different offsets.`);
    }
    offsets.set(name, override.offset);
  }
  return offsets;
}

export function removalsOf(scope: readonly TopicPartition[], reading: Reading): Resolution {
  return {
    changes: scope.map((place) => changeFor({ to: null, basis: 'fixed', ...place }, reading)),
    remarks: [],
  };
}

/** A partition whose target cannot be known gets no change, and blocks the plan. */
export function resolveTargets(
  request: PlanRequest,
  scope: readonly TopicPartition[],
  reading: Reading,
  aimAt: Aimer,
): Resolution {
  const overrides = overridesOf(request, scope, reading);
  const changes: Change[] = [];
  const unreadable: (TopicPartition & { why: string })[] = [];
  const unshiftable: TopicPartition[] = [];
  for (const place of scope) {
    const { logStart = null, end = null, problem } = logOf(reading.snapshot, place) ?? {};
    if (logStart === null || end === null) {
      unreadable.push({ ...place, why: problem?.message ?? 'The cluster does not list it.' });
      continue;
    }
    const override = overrides.get(partitionName(place));
    const aim =
      override === undefined
        ? aimAt(place, { logStart, end })
        : clamped(override, { logStart, end }, { basis: 'fixed', notes: [EDITED] });
    if (aim === null) unshiftable.push(place);
    else if ('problem' in aim) unreadable.push({ ...place, why: aim.problem.message });
    else changes.push(changeFor({ topic: place.topic, partition: place.partition, ...aim }, reading));
  }
  const about = aboutIn(reading);
  const remarks = [
    ...about(unreadable, (names, { why }) =>
      failed('partition-unreadable', 'Some targets cannot be known', `${names} could not be read. ${why}`),
    ),
    ...about(unshiftable, (names) =>
      failed('no-commit-to-shift', 'There is no commit to shift', `Leave out ${names}, or give an offset.`),
    ),
    ...about(noted(changes, 'clamped'), (names, { requested, to }) =>
      warning(
        'clamped',
        'Some offsets are outside the log',
        `On ${names} the target is the nearest end of the log: on the first, ${offsetText(to)} in place of ${offsetText(requested)}.`,
      ),
    ),
  ];
  return { changes, remarks };
}

/** Also where the size is not known. */
export function maySkip({ skips }: Change): boolean {
  return skips !== 0n;
}

/** An offset past the end is most likely a slip, and would skip the whole backlog. */
export function pastEndRisks(changes: readonly Change[], reading: Reading): Notice[] {
  const past = changes.filter(({ requested, to }) => requested !== null && to !== null && requested > to);
  return aboutIn(reading)(past.filter(maySkip), (names, first) => ({
    code: 'past-the-end',
    message: `Offset ${offsetText(first.requested)} is past the end of ${nameIn(reading, first)}, which is ${offsetText(first.to)}, so this skips everything unread on ${names}.`,
  }));
}
