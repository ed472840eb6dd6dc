import type { Commit, GroupState, Problem, ReportedGroup } from '@/lib/model/snapshot';
import { MAX_OFFSET } from '@/lib/model/values';
import { projectionId, tagsOf, type ProjectionState } from './state';

/** One row of the offset table. */
export interface OffsetRow {
  key: string;
  offset: string;
  manifest: string;
  mergeable: boolean;
  lastUpdated: bigint;
}

/** Null for text that is no offset. A Kafka source stores -1 to read offset 0 next. */
export function storedNumber(text: string | null, least = 0n): bigint | null {
  const value = text !== null && /^-?\d{1,19}$/.test(text) ? BigInt(text) : null;
  return value !== null && value >= least && value < MAX_OFFSET ? value : null;
}

/** The row holds the last offset that was processed, and a commit is the next one to read. */
function commitOf({ key, offset, manifest, mergeable }: OffsetRow): Commit | null {
  const [, topic, partition] = /^([\w.-]+)-(\d{1,9})$/.exec(key) ?? [];
  const stored = storedNumber(offset, -1n);
  if (!mergeable || manifest !== 'LNG' || topic === undefined || stored === null) return null;
  return { topic, partition: Number(partition), offset: stored + 1n, leaderEpoch: null, metadata: '' };
}

export function isKafkaRow(row: OffsetRow): boolean {
  return commitOf(row) !== null;
}

export function withTraits(group: ReportedGroup): GroupState {
  const { projection, commits } = group;
  const journal = projection?.source === 'journal';
  const kafka = projection?.source === 'kafka';
  return {
    ...group,
    ...(journal && { counted: tagsOf(projection) }),
    traits: {
      positions: kafka ? 'commits' : journal ? 'counted' : 'none',
      inKafka: false,
      neverExpires: 'Offsets in SQL do not expire.',
      membersVisible: (projection?.group ?? null) !== null,
      topics: projection?.topics ?? [],
      // With no row at all it seeks to the log start. With some, a commit of the group that it joins decides.
      withoutCommit: !kafka ? 'policy' : commits.length === 0 ? 'log-start' : projection.groupCommits,
    },
  };
}

export function asGroup(
  projection: ProjectionState,
  rows: readonly OffsetRow[],
  unread: Problem | null = null,
): GroupState {
  const { store, name, source, keys, paused } = projection;
  const kafkaRows = source === 'kafka' ? rows : [];
  const stray = kafkaRows.find((row) => !isKafkaRow(row));
  const problem: Problem | null = stray
    ? {
        code: 'unsupported',
        message: `Its row ${stray.key} is not a Kafka offset. With such a row the source may fail, or read everything again.`,
      }
    : unread;
  const allPaused = keys.length > 0 && keys.every(({ key }) => paused?.includes(key));
  return withTraits({
    id: projectionId(store, name),
    state: problem ? 'Unknown' : allPaused ? 'Paused' : 'Projection',
    type: 'projection',
    protocolType: '',
    assignor: null,
    coordinator: null,
    members: [],
    commits: problem ? [] : kafkaRows.flatMap((row) => commitOf(row) ?? []),
    problem,
    projection,
  });
}

/** A Kafka source commits nothing to its group, but the group shows whether it runs. */
export function withMembers(own: GroupState, joined: GroupState | undefined): GroupState {
  const { projection } = own;
  if (!projection || projection.group === null || own.problem) return own;
  if (joined?.problem) return withTraits({ ...own, state: 'Unknown', commits: [], problem: joined.problem });
  const groupCommits = (joined?.commits ?? []).map(({ topic, partition, offset }) => ({
    topic,
    partition,
    offset,
  }));
  return withTraits({
    ...own,
    state: joined?.state ?? 'Empty',
    protocolType: 'consumer',
    members: joined?.members ?? [],
    projection: { ...projection, groupCommits },
  });
}
