import type { ProfileEntry } from '@/lib/config/profiles';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/offsets/profile';
import { Glob } from './glob';

/** The profiles in `offsetscope.yaml`. Among entries of one kind, a later one wins a field. */
export class FileProfiles {
  readonly #named = new Map<string, Profile>();
  readonly #globbed: { glob: Glob; profile: Profile }[] = [];

  constructor(entries: readonly ProfileEntry[]) {
    for (const { groups, profile } of entries) {
      for (const glob of groups.map((text) => new Glob(text))) {
        if (glob.exact === null) this.#globbed.push({ glob, profile });
        else this.#named.set(glob.exact, mergeProfiles([this.byName(glob.exact), profile]));
      }
    }
  }

  byName(group: string): Profile {
    return this.#named.get(group) ?? UNDECLARED;
  }

  byGlob(group: string): Profile {
    return mergeProfiles(this.#globbed.flatMap(({ glob, profile }) => (glob.matches(group) ? profile : [])));
  }

  namedGroups(): Iterable<string> {
    return this.#named.keys();
  }
}
