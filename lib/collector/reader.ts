import type { ClusterConfig } from '@/lib/config/config';
import type { ProfileEntry } from '@/lib/config/profiles';
import type { Recording } from '@/lib/formats/snapshot-file';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { assess, type Assessment } from '@/lib/offsets/assessment';
import { policyDurationMs } from '@/lib/offsets/clients';
import { knowledgeOf, type Knowledge } from '@/lib/offsets/knowledge';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/offsets/profile';
import { liveTopics } from '@/lib/offsets/rows';
import type { Snapshot } from '@/lib/offsets/snapshot';
import { FileProfiles } from '@/lib/profiles/file-profiles';
import { withFirstWithin, type Durations } from '@/lib/profiles/time-lookups';
import type { Store } from '@/lib/store/store';

/** Joins a scan with what else is known about its groups. */
export interface ClusterReader {
  /**
   * Reads afresh: all groups, or those named. The fields in `given`, as from flags, override the profiles
   * of those named, which need not exist.
   */
  read(groups?: readonly string[], given?: Partial<Profile>): Promise<Assessment>;
  /** Judges a scan again, after what is known about its groups has changed. */
  judge(snapshot: Snapshot): Promise<Assessment>;
}

export function liveReader(
  client: ClusterClient,
  config: ClusterConfig & { profiles?: ProfileEntry[] },
  store: Store,
): ClusterReader {
  const file = new FileProfiles(config.profiles ?? []);
  const judge = async (
    scan: Snapshot,
    named: readonly string[] = [],
    given: Partial<Profile> = {},
  ): Promise<Assessment> => {
    const declared = (id: string): Profile => mergeProfiles([file.byGlob(id), file.byName(id)]);
    const knowledge = knowledgeOf(scan, overridden(declared, named, given));
    const durations = declaredDurations(scan, knowledge, [...scan.groups.keys(), ...named]);
    return assess(await withFirstWithin(scan, client, durations), knowledge);
  };
  return {
    judge,
    read: async (groups, given) => judge(await client.scan({ groups, alsoTopics: () => true }), groups, given),
  };
}

export function recordedReader({ snapshot, profiles }: Recording): ClusterReader {
  const declared = (id: string): Profile => profiles.get(id) ?? UNDECLARED;
  const read: ClusterReader['read'] = async (groups = [], given = {}) =>
    assess(snapshot, knowledgeOf(snapshot, overridden(declared, groups, given)));
  return { read, judge: () => read() };
}

function overridden(
  declared: Knowledge['profileOf'],
  named: readonly string[],
  given: Partial<Profile>,
): Knowledge['profileOf'] {
  const profiles = new Map(named.map((id) => [id, mergeProfiles([declared(id), given])]));
  return (id) => profiles.get(id) ?? declared(id);
}

function declaredDurations(snapshot: Snapshot, knowledge: Knowledge, ids: readonly string[]): Durations {
  const durations = new Map<number, Set<string>>();
  for (const id of ids) {
    const { policy } = knowledge.profileOf(id);
    const durationMs = policy && policyDurationMs(policy);
    if (durationMs === null) continue;
    const topics = durations.get(durationMs) ?? new Set();
    durations.set(durationMs, topics);
    const group = snapshot.groups.get(id);
    for (const topic of knowledge.declaredTopicsOf(id)) topics.add(topic);
    for (const topic of group ? liveTopics(group) : []) topics.add(topic);
    for (const { topic } of group?.commits ?? []) topics.add(topic);
  }
  return durations;
}
