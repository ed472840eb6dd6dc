import type { ClusterConfig } from '@/lib/config/config';
import type { Recording } from '@/lib/recordings/snapshot-file';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { assess, summariesOf, type Assessment, type GroupSummary } from './assessment';
import { policyDurationMs } from '@/lib/model/clients';
import {
  NO_KNOWLEDGE,
  openTransactionsOf,
  profileOf,
  withOverrides,
  type Knowledge,
} from '@/lib/model/knowledge';
import { LookAlikes } from '@/lib/model/look-alikes';
import type { Profile } from '@/lib/model/profile';
import { liveTopics } from '@/lib/model/rows';
import type { Snapshot } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import { clusterKey } from '@/lib/store/cluster-key';
import { FileProfiles } from '@/lib/profiles/file-profiles';
import { subscribedTopics } from '@/lib/model/pattern';
import { firstSeenOf } from '@/lib/profiles/first-seen';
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
  let transactions: Knowledge['openTransactions'] | undefined;

  async function judge(
    scan: Snapshot,
    named: readonly string[] = [],
    given: Partial<Profile> = {},
  ): Promise<Assessment> {
    const key = clusterKey(scan.clusterId, config.name);
    const saved = await savedProfiles(store, key);
    const sightings = await firstSeenOf(store, key);
    const knowledge: Knowledge = {
      profiles: withOverrides(file.withSaved(saved), named, given),
      firstSeen: sightings,
      openTransactions: openTransactionsOf(scan, transactions),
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
      const assessment = await judge(scan, groups, given);
      if (!groups) transactions = assessment.knowledge.openTransactions;
      return assessment;
    },
  };
}

export function recordedReader({ snapshot, profiles }: Recording): ClusterReader {
  const read: ClusterReader['read'] = async (groups = [], given = {}) =>
    assess(snapshot, {
      ...NO_KNOWLEDGE,
      profiles: withOverrides({ byId: profiles, byGlob: [] }, groups, given),
    });
  let whole: Promise<Assessment> | undefined;
  const readWhole = (): Promise<Assessment> => (whole ??= read());
  return { read: (groups, given) => (given ? read(groups, given) : readWhole()), judge: readWhole };
}

/** A mistyped id shows only beside the group that it resembles. */
function lookAlikesAmong(listed: readonly string[], named: readonly string[]): string[] {
  const index = new LookAlikes(listed);
  return named.flatMap((id) => index.of(id));
}

function declaredDurations(snapshot: Snapshot, knowledge: Knowledge, ids: readonly string[]): Durations {
  const durations = new Map<number, Set<string>>();
  for (const id of ids) {
    const { policy } = profileOf(knowledge.profiles, id);
    const durationMs = policy && policyDurationMs(policy);
    if (durationMs === null) continue;
    const topics = durations.get(durationMs) ?? new Set();
    durations.set(durationMs, topics);
    const group = snapshot.groups.get(id);
    for (const topic of subscribedTopics(snapshot, profileOf(knowledge.profiles, id))) topics.add(topic);
    for (const topic of group ? liveTopics(group) : []) topics.add(topic);
    for (const { topic } of group?.commits ?? []) topics.add(topic);
  }
  return durations;
}
