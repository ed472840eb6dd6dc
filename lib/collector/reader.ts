import type { ClusterConfig } from '@/lib/config/config';
import type { Recording } from '@/lib/formats/snapshot-file';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { assess, type Assessment } from '@/lib/offsets/assessment';
import { NO_KNOWLEDGE } from '@/lib/offsets/knowledge';
import { UNDECLARED } from '@/lib/offsets/profile';
import type { Snapshot } from '@/lib/offsets/snapshot';
import type { Store } from '@/lib/store/store';

/** Joins a scan with what else is known about its groups. */
export interface ClusterReader {
  /** Reads afresh: all groups, or those named. */
  read(groups?: readonly string[]): Promise<Assessment>;
  /** Judges a scan again, after what is known about its groups has changed. */
  judge(snapshot: Snapshot): Promise<Assessment>;
}

export function liveReader(client: ClusterClient, config: ClusterConfig, store: Store): ClusterReader {
  const judge = async (snapshot: Snapshot): Promise<Assessment> => assess(snapshot, NO_KNOWLEDGE);
  return { judge, read: async (groups) => judge(await client.scan({ groups, alsoTopics: () => true })) };
}

export function recordedReader({ snapshot, profiles }: Recording): ClusterReader {
  const assessment = assess(snapshot, { ...NO_KNOWLEDGE, profileOf: (id) => profiles.get(id) ?? UNDECLARED });
  return { read: () => Promise.resolve(assessment), judge: () => Promise.resolve(assessment) };
}
