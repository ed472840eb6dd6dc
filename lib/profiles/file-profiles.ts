import type { ProfileEntry } from '@/lib/config/profiles';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/model/profile';
import { Glob } from '@/lib/text/glob';

const MOST_GROUPS_REMEMBERED = 100_000;

/** The profiles in `offsetscope.yaml`. Among entries of one kind, a later one wins a field. */
export class FileProfiles {
  readonly #named = new Map<string, Profile>();
  readonly #globbed: { glob: Glob; profile: Profile }[] = [];
  /** Every scan asks about every group. */
  readonly #matched = new Map<string, Profile>();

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
    if (this.#globbed.length === 0) return UNDECLARED;
    let merged = this.#matched.get(group);
    if (!merged) {
      if (this.#matched.size >= MOST_GROUPS_REMEMBERED) this.#matched.clear();
      merged = mergeProfiles(
        this.#globbed.flatMap(({ glob, profile }) => (glob.matches(group) ? profile : [])),
      );
      this.#matched.set(group, merged);
    }
    return merged;
  }

  /** The more particular source wins a field, and the file wins over the browser where both name the group. */
  around(saved: Profile | null | undefined, group: string): Profile {
    if (!saved && !this.#named.has(group)) return this.byGlob(group);
    return mergeProfiles([this.byGlob(group), saved ?? UNDECLARED, this.byName(group)]);
  }

  namedGroups(): Iterable<string> {
    return this.#named.keys();
  }
}
