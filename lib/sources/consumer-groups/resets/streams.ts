import { guessClient } from '@/lib/model/client-guess';
import type { Profile } from '@/lib/model/profile';
import type { GroupState } from '@/lib/model/snapshot';
import { worstCase } from '@/lib/resets/plan/changes';
import { failed } from '@/lib/resets/plan/checks';
import { renamedGroup, type Proposal } from '@/lib/resets/plan/plan';
import { listed } from '@/lib/text/words';

const RESETTER =
  "Use Kafka's kafka-streams-application-reset, and wipe the state directory of every instance.";

/** Streams commits a version, 1 or 2, and then the partition's time in eight bytes, as Base64. */
function isStreamsMetadata(metadata: string): boolean {
  if (!/^A[Qgv][\w+/]{10,}={0,2}$/.test(metadata)) return false;
  const bytes = Buffer.from(metadata, 'base64');
  return (bytes[0] === 1 || bytes[0] === 2) && (bytes[1] === 0 || bytes[1] === 0xff);
}

export function isInternalTopic(group: string, topic: string, suffix: 'repartition' | 'changelog'): boolean {
  return topic.startsWith(`${group}-`) && topic.endsWith(`-${suffix}`);
}

/** What shows that the group is a Kafka Streams application. Once it has stopped, only its commits do. */
export function streamsEvidence(group: GroupState, profile: Profile): string | null {
  const guess = guessClient(group);
  const own = group.commits.find(({ topic }) => isInternalTopic(group.id, topic, 'repartition'));
  if (own) return `its commits on ${own.topic}`;
  if (guess?.client === 'streams') return guess.evidence;
  if (group.commits.some(({ metadata }) => isStreamsMetadata(metadata))) return "its commits' metadata";
  return profile.client === 'streams' ? 'its profile' : null;
}

/** The group whose state would suffer if it is a Streams application: one that is renamed, or one that replays. */
export function applicationAtStake(proposal: Proposal): string | null {
  return renamedGroup(proposal) ?? (worstCase(proposal).replays > 0n ? proposal.group : null);
}

/**
 * A reset moves the group and leaves the application's state, so what is replayed is counted twice. Rewinding a
 * repartition topic as well is never right. `changelogs` are the topics that hold the state.
 */
export function streamsGuards(
  { group: target, kind, changes }: Proposal,
  group: string,
  evidence: string,
  changelogs: readonly string[],
): Pick<Proposal, 'remarks' | 'risks'> {
  const what = `${group} is a Kafka Streams application, to judge by ${evidence}.`;
  const isRenamed = group !== target;

  const internal = changes.filter(({ topic }) => isInternalTopic(group, topic, 'repartition'));
  if (kind === 'reset' && !isRenamed && internal.length > 0) {
    const topics = listed([...new Set(internal.map(({ topic }) => topic))]);
    const detail = `${what} This rewinds it, with its repartition topic ${topics}, and keeps its state, so records would be counted two or three times. ${RESETTER} A skip of a bad record is still allowed.`;
    return {
      remarks: [failed('streams-application', 'A plain reset would corrupt its results', detail)],
      risks: [],
    };
  }
  if (changelogs.length === 0 && internal.length === 0) return { remarks: [], risks: [] };
  const state = changelogs.length > 0 ? `its state in ${listed(changelogs)}` : 'its state';
  const message = isRenamed
    ? `${what} As ${target} it starts without ${state}, because Streams names its internal topics after the group.`
    : `${what} It keeps ${state}, so every record that it reads again is counted again. To start afresh: ${RESETTER}`;
  return { remarks: [], risks: [{ code: 'streams-state', message }] };
}
