import type { Knowledge } from '@/lib/model/knowledge';
import { ordinaryTopics, type Ordinary } from '../ordinary';
import type { PartitionRow } from '@/lib/model/position';
import type { Profile } from '@/lib/model/profile';
import { keepsCommits, liveTopics, partitionRows, readsAreKnown } from '@/lib/model/rows';
import type { GroupState, Snapshot } from '@/lib/model/snapshot';
import type { Finding } from './finding';

/** One group as the rules see it. */
export interface Subject {
  group: GroupState;
  profile: Profile;
  /** The partitions that it reads. */
  rows: readonly PartitionRow[];
  /** The topics that `suspects` leaves out. */
  ordinary: Ordinary | null;
  /** Those of `rows` on which something may be wrong. A rule that looks for trouble need look no further. */
  suspects: readonly PartitionRow[];
  /** Partitions of topics that the live group has commits on but no longer reads. */
  leftovers: readonly PartitionRow[];
  snapshot: Snapshot;
  knowledge: Knowledge;
}

/** Runs for every group at every scan, so it must cost little when it finds nothing. */
export type FindingRule = (subject: Subject) => Finding | null;

function withoutLeftovers(all: PartitionRow[]): { rows: PartitionRow[]; leftovers: PartitionRow[] } {
  const leftovers = all.filter((row) => row.leftover);
  return { rows: leftovers.length > 0 ? all.filter((row) => !row.leftover) : all, leftovers };
}

export function subjectOf(group: GroupState, snapshot: Snapshot, knowledge: Knowledge): Subject {
  const { rows, leftovers } = withoutLeftovers(
    partitionRows(group, snapshot, knowledge.declaredTopicsOf(group.id)),
  );
  const profile = knowledge.profileOf(group.id);
  return { group, profile, rows, ordinary: null, suspects: rows, leftovers, snapshot, knowledge };
}

/** Makes the rows of ordinary topics only if a rule asks for them. */
class Skimmed implements Subject {
  readonly profile: Profile;
  readonly ordinary: Ordinary;
  readonly suspects: readonly PartitionRow[] = [];
  readonly leftovers: readonly PartitionRow[] = [];
  #rows: readonly PartitionRow[] | undefined;

  constructor(
    readonly group: GroupState,
    readonly snapshot: Snapshot,
    readonly knowledge: Knowledge,
  ) {
    this.profile = knowledge.profileOf(group.id);
    const declared = knowledge.declaredTopicsOf(group.id);
    const read = liveTopics(group);
    for (const topic of declared) read.add(topic);
    const known = readsAreKnown(group);
    this.ordinary = ordinaryTopics(group.commits, (topic) =>
      known && !read.has(topic) ? undefined : snapshot.topics.get(topic)?.partitions,
    );
    for (const topic of this.ordinary.topics) read.delete(topic);
    if (this.ordinary.all && read.size === 0) return;
    const others = withoutLeftovers(partitionRows(group, snapshot, declared, this.ordinary.topics));
    [this.suspects, this.leftovers] = [others.rows, others.leftovers];
  }

  get rows(): readonly PartitionRow[] {
    return (this.#rows ??= subjectOf(this.group, this.snapshot, this.knowledge).rows);
  }
}

/** The same to a rule as `subjectOf`, and far cheaper where little is wrong. */
export function skimmedSubjectOf(group: GroupState, snapshot: Snapshot, knowledge: Knowledge): Subject {
  const plain =
    keepsCommits(group) && !group.problem && !group.unreadCommits && !group.ownTopics && !group.projection;
  return plain ? new Skimmed(group, snapshot, knowledge) : subjectOf(group, snapshot, knowledge);
}
