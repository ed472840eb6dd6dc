import { formatCount } from '@/lib/text/words';
import { logOf, partitionName, type Problem, type TopicPartition } from '@/lib/model/snapshot';
import { changeFor, clamp, noted, type Aim } from './changes';
import { aboutIn, failed, warning } from './checks';
import type { Change, Check, Notice } from './plan';
import { namesIn, type Reading } from './record';
import type { PlanRequest } from './request';
import { among, badRequest } from './scope';

/** An offset that was looked up. For a time, null means that no record is that recent. */
export type Found = { offset: bigint | null; metadata?: string; notes?: Notice[] } | { problem: Problem };

export interface Resolution {
  changes: Change[];
  remarks: Check[];
}

interface Bounds {
  logStart: bigint;
  end: bigint;
}

const EDITED: Notice = { code: 'edited', message: 'edited' };
const NOTHING_LATER: Notice = { code: 'nothing-later', message: 'no record after that time, so the end' };
const OLDEST_RECORD: Notice = { code: 'oldest-record', message: 'the oldest record that is left' };
const NO_COMMIT_TO_KEEP: Notice = { code: 'no-commit-to-keep', message: 'no commit, so the end' };

type Destination = Omit<Aim, keyof TopicPartition>;

function clamped(wanted: bigint, { logStart, end }: Bounds, aim: Omit<Destination, 'to'>): Destination {
  const to = clamp(wanted, logStart, end);
  if (to === wanted) return { to, ...aim };
  const message = `${formatCount(wanted)} is ${wanted < to ? 'before the log start' : 'beyond the end'}`;
  const notes = [...(aim.notes ?? []), { code: 'clamped', message }];
  return { to, basis: aim.basis, requested: wanted, notes };
}

/** The rules of kafka-consumer-groups. Null is a shift of a partition that has no commit. */
function destination(
  { to }: PlanRequest,
  committed: bigint | undefined,
  bounds: Bounds,
  found: Exclude<Found, { problem: Problem }> | undefined,
): Destination | null {
  switch (to?.mode) {
    case 'earliest':
      return { to: bounds.logStart, basis: 'earliest' };
    case 'latest':
      return { to: bounds.end, basis: 'latest' };
    case 'offset':
      return clamped(to.offset, bounds, { basis: 'fixed' });
    case 'shift':
      return committed === undefined ? null : clamped(committed + to.by, bounds, { basis: 'commit' });
    case 'current':
      return {
        to: committed ?? bounds.end,
        basis: 'commit',
        notes: committed === undefined ? [NO_COMMIT_TO_KEEP] : [],
      };
    default: {
      const { offset = null, metadata, notes = [] } = found ?? {};
      if (offset === null) return { to: bounds.end, basis: 'fixed', notes: [...notes, NOTHING_LATER] };
      const byTime = to?.mode === 'datetime' || to?.mode === 'duration';
      const oldest = byTime && offset > 0n && offset === bounds.logStart ? [OLDEST_RECORD] : [];
      return clamped(offset, bounds, { basis: 'fixed', metadata, notes: [...notes, ...oldest] });
    }
  }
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
    const [name, shown] = [partitionName(override), namesIn(reading)(override)];
    if (!isInScope(override)) throw badRequest(`${shown} has an offset of its own, but is not in the scope.`);
    if ((offsets.get(name) ?? override.offset) !== override.offset) {
      throw badRequest(`${shown} is given two different offsets.`);
    }
    offsets.set(name, override.offset);
  }
  return offsets;
}

/** A partition whose target cannot be known gets no change, and blocks the plan. */
export function resolveTargets(
  request: PlanRequest,
  scope: readonly TopicPartition[],
  reading: Reading,
  lookedUp: ReadonlyMap<string, Found>,
): Resolution {
  const overrides = overridesOf(request, scope, reading);
  const changes: Change[] = [];
  const unreadable: (TopicPartition & { why: string })[] = [];
  const unshiftable: TopicPartition[] = [];
  for (const partition of scope) {
    const name = partitionName(partition);
    const { logStart = null, end = null, problem } = logOf(reading.snapshot, partition) ?? {};
    const override = overrides.get(name);
    const found = override === undefined ? lookedUp.get(name) : undefined;
    if (logStart === null || end === null) {
      unreadable.push({ ...partition, why: problem?.message ?? 'The cluster does not list it.' });
    } else if (found && 'problem' in found) {
      unreadable.push({ ...partition, why: found.problem.message });
    } else {
      const aim =
        override === undefined
          ? destination(request, reading.commitOf(partition)?.offset, { logStart, end }, found)
          : clamped(override, { logStart, end }, { basis: 'fixed', notes: [EDITED] });
      if (aim)
        changes.push(changeFor({ topic: partition.topic, partition: partition.partition, ...aim }, reading));
      else unshiftable.push(partition);
    }
  }
  const about = aboutIn(reading);
  const remarks = [
    ...about(unreadable, (names, { why }) =>
      failed('partition-unreadable', 'Some targets cannot be known', `${names} could not be read. ${why}`),
    ),
    ...about(unshiftable, (names) =>
      failed('no-commit-to-shift', 'There is no commit to shift', `Leave out ${names}, or give an offset.`),
    ),
    ...surprises(request, changes, reading),
  ];
  return { changes, remarks };
}

/** What Kafka's tool does without a word, or with a misleading one. */
function surprises({ to }: PlanRequest, changes: readonly Change[], reading: Reading): Check[] {
  const about = aboutIn(reading);
  const warn = (code: string, title: string, detail: (names: string) => string): Check[] =>
    about(noted(changes, code), (names) => warning(code, title, detail(names)));
  const byTime = to?.mode === 'datetime' || to?.mode === 'duration';
  const forward = byTime ? changes.filter(({ from, skips }) => from !== null && !!skips) : [];
  return [
    ...warn(
      'clamped',
      'Some offsets are outside the log',
      (names) => `The nearest end of the log stands in on ${names}.`,
    ),
    ...warn(
      'nothing-later',
      'No record is that recent',
      (names) => `The target is the end of the log on ${names}.`,
    ),
    ...warn(
      'oldest-record',
      'Retention may have passed that time',
      (names) => `The target is the oldest record left on ${names}; earlier ones are deleted.`,
    ),
    ...warn(
      'no-commit-to-keep',
      'Some partitions have no commit to keep',
      (names) => `As with Kafka's tool, the target is the end of the log on ${names}.`,
    ),
    ...about(forward, (names) =>
      warning(
        'moves-forward',
        'This skips records',
        `The group has not yet read up to that time on ${names}.`,
      ),
    ),
  ];
}
