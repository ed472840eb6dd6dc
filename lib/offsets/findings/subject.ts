import type { Knowledge } from '../knowledge';
import type { PartitionRow } from '../position';
import type { Profile } from '../profile';
import type { GroupState, Snapshot } from '../snapshot';
import type { Finding } from './finding';

/** One group as the rules see it. */
export interface Subject {
  group: GroupState;
  profile: Profile;
  /** The partitions that it reads. */
  rows: readonly PartitionRow[];
  /** Partitions of topics that the live group has commits on but no longer reads. */
  leftovers: readonly PartitionRow[];
  snapshot: Snapshot;
  knowledge: Knowledge;
}

/** Runs for every group at every scan, so it must cost little when it finds nothing. */
export type FindingRule = (subject: Subject) => Finding | null;
