import type { ClientGuess } from './client-guess';
import { subscribedTopics } from './pattern';
import { UNDECLARED, type Profile } from './profile';
import type { Snapshot, TopicPartition } from './snapshot';

/** What the server remembers of a group from earlier scans. */
export interface Sighting {
  firstSeenAt: number;
  guess: ClientGuess | null;
}

/** What is known about groups apart from the scan itself. */
export interface Knowledge {
  profileOf(group: string): Profile;
  /** The existing topics that the group's profile names or matches. */
  declaredTopicsOf(group: string): readonly string[];
  /** Groups with a profile under their very id, whether or not they exist. */
  namedGroups: readonly string[];
  sightingOf(group: string): Sighting | undefined;
  /** Since when scans have shown the partition's open transaction; null if there was no earlier scan. */
  transactionSeenSince(partition: TopicPartition): number | null;
}

export const NO_KNOWLEDGE: Knowledge = {
  profileOf: () => UNDECLARED,
  declaredTopicsOf: () => [],
  namedGroups: [],
  sightingOf: () => undefined,
  transactionSeenSince: () => null,
};

export function knowledgeOf(snapshot: Snapshot, profileOf: Knowledge['profileOf']): Knowledge {
  return {
    ...NO_KNOWLEDGE,
    profileOf,
    declaredTopicsOf: (group) => subscribedTopics(snapshot, profileOf(group)),
  };
}
