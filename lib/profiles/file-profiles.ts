import type { ProfileEntry } from '@/lib/config/profiles';
import { profileByGlob, type GlobProfile, type Profiles } from '@/lib/model/knowledge';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/model/profile';
import { Glob } from '@/lib/text/glob';

/** The profiles in `offsetscope.yaml`. Among entries of one kind, a later one wins a field. */
export class FileProfiles {
  readonly #named = new Map<string, Profile>();
  readonly #globbed: GlobProfile[] = [];

  constructor(entries: readonly ProfileEntry[]) {
    for (const { groups, profile } of entries) {
      for (const glob of groups) {
        const { exact } = new Glob(glob);
        if (exact === null) this.#globbed.push({ glob, profile });
        else this.#named.set(exact, mergeProfiles([this.byName(exact), profile]));
      }
    }
  }

  byName(group: string): Profile {
    return this.#named.get(group) ?? UNDECLARED;
  }

  byGlob(group: string): Profile {
    return profileByGlob(this.#globbed, group);
  }

  /** The more particular source wins a field, and the file wins over the browser where both name the group. */
  around(saved: Profile | null | undefined, group: string): Profile {
    return mergeProfiles([this.byGlob(group), saved ?? UNDECLARED, this.byName(group)]);
  }

  /** Together with the profiles that were saved through the browser or the API. */
  withSaved(saved: ReadonlyMap<string, Profile>): Profiles {
    const ids = [...saved.keys(), ...this.#named.keys()];
    return { byId: new Map(ids.map((id) => [id, this.around(saved.get(id), id)])), byGlob: this.#globbed };
  }
}
