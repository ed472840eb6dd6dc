import { subscribedTopics } from './pattern';
import { UNDECLARED, type Profile } from './profile';
import type { Snapshot } from './snapshot';

/** What is known about groups apart from the scan itself. */
export interface Knowledge {
  profileOf(group: string): Profile;
  /** The existing topics that the group's profile names or matches. */
  declaredTopicsOf(group: string): readonly string[];
}

export const NO_KNOWLEDGE: Knowledge = { profileOf: () => UNDECLARED, declaredTopicsOf: () => [] };

export function knowledgeOf(snapshot: Snapshot, profileOf: Knowledge['profileOf']): Knowledge {
  return { profileOf, declaredTopicsOf: (group) => subscribedTopics(snapshot, profileOf(group)) };
}
