import { Failure } from '@/lib/errors';
import { factsOf } from '../findings/group-facts';
import { topicsOf } from '@/lib/model/position';
import { compare } from '@/lib/text/words';
import type { ClusterView } from '../view';

/** More lines than this cannot be told apart. */
const MOST_GROUPS = 5;

export interface Question {
  group?: string;
  topic?: string;
  partition?: number;
}

/** What a chart is drawn from. */
export interface Scope {
  groups: string[];
  groupsLeftOut: number;
  /** Null for a group that the last scan does not have, whose topics only history knows. */
  topics: string[] | null;
  /** About how many columns it has, which decides how many points it can afford. */
  columns: number;
}

export function scopeOf({ group, topic, partition }: Question, view: ClusterView): Scope {
  const { snapshot, knowledge } = view;
  if (topic === undefined) {
    if (partition !== undefined)
      throw new Failure('bad-input', 'bad-request', 'A partition needs its topic.');
    if (group === undefined) throw new Failure('bad-input', 'bad-request', 'Name a group, a topic or both.');
    const state = snapshot.groups.get(group);
    const rows = state ? factsOf(state, snapshot, knowledge).rows : [];
    return {
      groups: [group],
      groupsLeftOut: 0,
      topics: rows.length > 0 ? topicsOf(rows) : null,
      columns: 3 * rows.length,
    };
  }
  const readers = group === undefined ? furthestBehind(topic, view) : [group];
  // In the order of their ids, so that each keeps its colour as their lags change.
  const groups = readers.slice(0, MOST_GROUPS).sort(compare);
  const partitions = partition === undefined ? (snapshot.topics.get(topic)?.partitions.length ?? 1) : 1;
  return {
    groups,
    groupsLeftOut: readers.length - groups.length,
    topics: [topic],
    columns: partitions * (2 + groups.length),
  };
}

function furthestBehind(topic: string, { snapshot, readers }: ClusterView): string[] {
  const logs = snapshot.topics.get(topic)?.partitions ?? [];
  return (readers.get(topic) ?? [])
    .map((id) => {
      const commits = snapshot.groups.get(id)?.commits.filter((commit) => commit.topic === topic) ?? [];
      const behind = commits.reduce((sum, { partition, offset }) => {
        const end = logs[partition]?.end ?? offset;
        return end > offset ? sum + end - offset : sum;
      }, 0n);
      return { id, behind };
    })
    .sort((a, b) => compare(b.behind, a.behind))
    .map(({ id }) => id);
}
