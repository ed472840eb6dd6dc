import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import type { ResetContext } from '../context';
import type { Found, KeptReading } from '../keeper';
import { aboutIn, warning } from '../plan/checks';
import type { Proposal } from '../plan/plan';
import type { PlanRequest } from '../plan/request';
import type { Change, Check, Notice } from '../plan/view';
import { readGroup, topicsIn } from '../read';
import { absenceOf } from './scope';
import { clamped, type Aimer, type Destination } from './targets';

/** Where a plan's offsets come from, with a reading of the group that covers their topics. */
export interface Source {
  reading: KeptReading;
  /** The partitions that it has offsets for, if it brings a scope of its own. */
  offered?: readonly TopicPartition[];
  aims(scope: readonly TopicPartition[]): Promise<Aimer>;
  remarks?(changes: readonly Change[]): Check[];
  /** What has to be acknowledged. */
  risks?(changes: readonly Change[]): Notice[];
  partner?: Proposal['partner'];
}

export const NOTHING_LATER: Notice = {
  code: 'nothing-later',
  message: 'no record after that time, so the end',
};

export function readWith(
  { cluster }: ResetContext,
  { group, topics }: PlanRequest,
  more: readonly TopicPartition[] = [],
): Promise<KeptReading> {
  return readGroup(cluster, [group], topicsIn([...topics, ...more]));
}

/** Aims at offsets that were looked up. With none, the target is the end. */
export function aimAtFound(found: ReadonlyMap<string, Found>, more: Partial<Destination> = {}): Aimer {
  return (place, bounds) => {
    const answer = found.get(partitionName(place)) ?? { offset: null };
    if ('problem' in answer) return answer;
    const { offset, metadata, notes = [] } = answer;
    return offset === null
      ? { to: bounds.end, basis: 'fixed', notes: [...notes, NOTHING_LATER], ...more }
      : clamped(offset, bounds, { basis: 'fixed', metadata, notes, ...more });
  };
}

export type GivenOffset = TopicPartition & { offset: bigint; metadata?: string };

/** Offsets that are given outright. Those of partitions that this cluster lacks are left out, and named. */
export function givenOffsets(
  reading: KeptReading,
  all: readonly GivenOffset[],
  more: Partial<Destination> = {},
): Source & Required<Pick<Source, 'remarks'>> {
  const isHere = (partition: TopicPartition): boolean => absenceOf(reading.snapshot, partition) === null;
  const offered = all.filter(isHere);
  const found = new Map(
    offered.map(({ offset, metadata, ...place }) => [partitionName(place), { offset, metadata }]),
  );
  return {
    reading,
    offered,
    aims: async () => aimAtFound(found, more),
    remarks: () =>
      aboutIn(reading)(
        all.filter((partition) => !isHere(partition)),
        (names) =>
          warning('not-on-cluster', 'Partitions are left out', `This cluster does not have ${names}.`),
      ),
  };
}
