import { UNDECLARED, type Profile } from './profile';

/** What is known about groups apart from the scan itself. */
export interface Knowledge {
  profileOf(group: string): Profile;
  /** The existing topics that the group's profile names or matches. */
  declaredTopicsOf(group: string): readonly string[];
}

export const NO_KNOWLEDGE: Knowledge = { profileOf: () => UNDECLARED, declaredTopicsOf: () => [] };
