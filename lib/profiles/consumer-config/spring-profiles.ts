import type { Settings } from './documents';

/** Spring's own name for running with no profile. */
export const NO_SPRING_PROFILE = 'default';

function names(value: string | undefined): string[] {
  return (value ?? '').split(/[,|]/).flatMap((name) => name.trim() || []);
}

/** Each is a profile's name, or one with `!` in front. */
function conditionsOf(document: Settings): string[] {
  return names(document.get('springconfigactivateonprofile') ?? document.get('springprofiles'));
}

/** The profiles that some document is for. */
export function springProfilesOf(documents: readonly Settings[]): string[] {
  const named = documents.flatMap(conditionsOf).map((condition) => condition.replace(/^!/, ''));
  return named.length === 0 ? [] : [...new Set([NO_SPRING_PROFILE, ...named])];
}

/** A later document overrides an earlier one. */
export function settingsUnder(documents: readonly Settings[], profile: string): Settings {
  const applies = (condition: string): boolean =>
    condition.startsWith('!') ? condition.slice(1) !== profile : condition === profile;
  return new Map(
    documents.flatMap((document) => {
      const conditions = conditionsOf(document);
      return conditions.length === 0 || conditions.some(applies) ? [...document] : [];
    }),
  );
}
