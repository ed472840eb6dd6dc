import type { ResponseOf } from '@/lib/api/endpoint';
import type { checkGroup, CheckQuery, DescriptionHead } from '@/lib/api/readings';
import { Failure } from '@/lib/errors';
import { formatSnapshotFile } from '@/lib/recordings/snapshot-file';
import { requireGroup, type Assessment } from './assessment';
import { checkStart } from './views/check';
import { expectedPolicy, traitsOf } from '@/lib/model/clients';
import { viewGroup, type GroupView } from './views/group-view';
import { UNDECLARED, type Profile } from '@/lib/model/profile';
import type { Problem } from '@/lib/model/snapshot';
import { isoTime } from '@/lib/text/time';
import type { ClusterReader } from './reader';
import { subscribedTopics } from '@/lib/model/pattern';
import { profileOf } from '@/lib/model/knowledge';

export interface Description extends DescriptionHead {
  /** One at a time: a million partitions with their forecasts are too much to hold. */
  groups: Iterable<GroupView> | AsyncIterable<GroupView>;
}

/** What `describe`, `check` and `snapshot` print, whether the command works it out or a server does. */
export interface Readings {
  describe(groups?: readonly string[]): Promise<Description>;
  check(query: CheckQuery): Promise<ResponseOf<typeof checkGroup>>;
  snapshot(): Promise<{ problems: readonly Problem[]; text: string }>;
}

function* viewsOf(assessment: Assessment, ids: readonly string[]): Generator<GroupView> {
  for (const id of ids) yield viewGroup(assessment, id);
}

function noPolicy(group: string, profile: Profile): Failure {
  const fallback = expectedPolicy(profile)?.policy;
  const hint = fallback ? ` Left unset, ${traitsOf(profile).name} uses ${fallback}.` : '';
  const message = `No policy is declared for ${group}, and no broker knows it. Give --policy, or declare it in the group's profile.${hint}`;
  return new Failure('bad-input', 'no-policy', message);
}

export function readingsOf(cluster: string, reader: Pick<ClusterReader, 'read'>): Readings {
  return {
    async describe(named) {
      const assessment = await reader.read(named);
      const ids = [...new Set(named ?? assessment.groups.keys())];
      for (const id of ids) requireGroup(assessment, id);
      const { scannedAt, problems } = assessment.snapshot;
      return {
        scannedAt: isoTime(scannedAt),
        problems,
        groupCount: ids.length,
        groups: viewsOf(assessment, ids),
      };
    },

    async check({ group, topic: topics, pattern, policy, client, isolation }) {
      const assessment = await reader.read([group], { topics, pattern, policy, client, isolation });
      const { knowledge, snapshot } = assessment;
      const profile = profileOf(knowledge.profiles, group);
      if (profile.policy === null) throw noPolicy(group, profile);
      const only = pattern === undefined ? topics : subscribedTopics(snapshot, profile);
      const result = checkStart(assessment, { group, policy: profile.policy, only });
      return { scannedAt: isoTime(snapshot.scannedAt), ...result };
    },

    async snapshot() {
      const { snapshot, knowledge } = await reader.read();
      const declared = [...snapshot.groups.keys()].map(
        (id) => [id, profileOf(knowledge.profiles, id)] as const,
      );
      const profiles = new Map(declared.filter(([, profile]) => profile !== UNDECLARED));
      return { problems: snapshot.problems, text: formatSnapshotFile({ cluster, snapshot, profiles }) };
    },
  };
}
