import type { ClusterConfig } from '@/lib/config/config';
import type { Recording } from '@/lib/recordings/snapshot-file';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { assess, summariesOf, type Assessment, type GroupSummary } from './assessment';
import { policyDurationMs } from '@/lib/model/clients';
import { knowledgeOf, type Knowledge } from '@/lib/model/knowledge';
import { LookAlikes } from '@/lib/model/look-alikes';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/model/profile';
import { liveTopics } from '@/lib/model/rows';
import type { Snapshot } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import { clusterKey } from '@/lib/store/cluster-key';
import { FileProfiles } from '@/lib/profiles/file-profiles';
import { OpenTransactions } from '@/lib/profiles/open-transactions';
import { sightingsOf } from '@/lib/profiles/sightings';
import { withFirstWithin, type Durations } from '@/lib/profiles/time-lookups';
import { savedProfiles } from '@/lib/profiles/last-seen';
import type { Store } from '@/lib/store/store';

/** Joins a scan with what else is known about its groups. */
export interface ClusterReader {
  /**
   * Reads afresh: all groups, or those named and any spelled almost like them. The fields in `given`,
   * as from flags, override the profiles of those named, which need not exist.
   */
  read(groups?: readonly string[], given?: Partial<Profile>): Promise<Assessment>;
  /** Judges a scan again, after what is known about its groups has changed. */
  judge(snapshot: Snapshot): Promise<Assessment>;
}

export function liveReader(client: ClusterClient, config: ClusterConfig, store: Store): ClusterReader {
  const file = new FileProfiles(config.profiles);
  const transactions = new OpenTransactions();

  async function judge(
    scan: Snapshot,
    named: readonly string[] = [],
    given: Partial<Profile> = {},
  ): Promise<Assessment> {
    const key = clusterKey(scan.clusterId, config.name);
    const saved = await savedProfiles(store, key);
    const sightings = await sightingsOf(store, key);
    const knowledge: Knowledge = {
      ...knowledgeOf(
        scan,
        overridden((id) => file.around(saved.get(id), id), named, given),
      ),
      namedGroups: [...new Set([...saved.keys(), ...file.namedGroups()])],
      sightingOf: (id) => sightings.get(id),
      transactionSeenSince: transactions.seenSince(scan),
    };
    const durations = declaredDurations(scan, knowledge, [...scan.groups.keys(), ...named]);
    const snapshot = await withFirstWithin(scan, client, durations);
    const summaries: GroupSummary[] = [];
    for (const summary of summariesOf(snapshot, knowledge)) {
      summaries.push(summary);
      await pace();
    }
    return assess(snapshot, knowledge, summaries);
  }

  return {
    judge,
    async read(groups, given) {
      const alsoGroups = groups && ((listed: readonly string[]) => lookAlikesAmong(listed, groups));
      const scan = await client.scan({ groups, alsoGroups, alsoTopics: () => true });
      if (!groups) transactions.observe(scan);
      return judge(scan, groups, given);
    },
  };
}

export function recordedReader({ snapshot, profiles }: Recording): ClusterReader {
  const declared = (id: string): Profile => profiles.get(id) ?? UNDECLARED;
  const read: ClusterReader['read'] = async (groups = [], given = {}) =>
    assess(snapshot, knowledgeOf(snapshot, overridden(declared, groups, given)));
  let whole: Promise<Assessment> | undefined;
  const readWhole = (): Promise<Assessment> => (whole ??= read());
  return { read: (groups, given) => (given ? read(groups, given) : readWhole()), judge: readWhole };
}

/** A mistyped id shows only beside the group that it resembles. */
function lookAlikesAmong(listed: readonly string[], named: readonly string[]): string[] {
  const index = new LookAlikes(listed);
  return named.flatMap((id) => index.of(id));
}

/** Works each profile out once, since it is asked for several times in a scan. */
function overridden(
  declared: Knowledge['profileOf'],
  named: readonly string[],
  given: Partial<Profile>,
): Knowledge['profileOf'] {
  const profiles = new Map(named.map((id) => [id, mergeProfiles([declared(id), given])]));
  return (id) => {
    const profile = profiles.get(id) ?? declared(id);
    if (profile !== UNDECLARED) profiles.set(id, profile);
    return profile;
  };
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
