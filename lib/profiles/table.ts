import type { Kysely } from 'kysely';
import { Failure } from '@/lib/errors';
import {
  mergeProfiles,
  profileSchema,
  UNDECLARED,
  type Profile,
  type ProfileChange,
} from '@/lib/model/profile';
import { formatUtc, isoTime } from '@/lib/text/time';
import { decodeRows } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

interface GroupKey {
  cluster_key: string;
  group_id: string;
  /** Counts the group's changes from 1. A removed profile keeps its row, so that the count goes on. */
  revision: number;
}

type Tables = {
  profiles: GroupKey & { profile: string | null };
  profile_changes: GroupKey & {
    changed_at: string;
    changed_by: string;
    profile_before: string | null;
    profile_after: string | null;
  };
};

export interface SavedProfile {
  profile: Profile | null;
  revision: number;
}

export interface ProfileEdit {
  group: string;
  /** Null removes it. */
  profile: Profile | null;
  user: string;
  /** The revision that the editor saw. */
  revision?: number;
}

function parse(json: string | null): Profile | null {
  return json === null ? null : profileSchema.parse(JSON.parse(json));
}

/** The profiles saved for one cluster, and the audit of their changes. */
export class ProfileStore {
  readonly #db: Kysely<Tables>;

  constructor(
    store: Store,
    private readonly clusterKey: string,
  ) {
    this.#db = store.withTables<Tables>();
  }

  async all(): Promise<Map<string, Profile>> {
    const rows = await this.#db
      .selectFrom('profiles')
      .select(['group_id', 'profile'])
      .where('cluster_key', '=', this.clusterKey)
      .execute();
    const saved = decodeRows(
      this.#db,
      'profiles',
      rows,
      (row) => [row.group_id, parse(row.profile)] as const,
    );
    return new Map(saved.flatMap(([group, profile]) => (profile ? [[group, profile]] : [])));
  }

  async get(group: string, db: Kysely<Tables> = this.#db): Promise<SavedProfile> {
    const row = await db
      .selectFrom('profiles')
      .select(['profile', 'revision'])
      .where('cluster_key', '=', this.clusterKey)
      .where('group_id', '=', group)
      .executeTakeFirst();
    // One that cannot be read counts as none, so that saving the profile again replaces it.
    const [profile = null] = decodeRows(db, 'profiles', [row?.profile ?? null], parse);
    return { profile, revision: row?.revision ?? 0 };
  }

  /** Stores the profile and its audit entry together. An edit that changes nothing leaves no entry. */
  async save(edit: ProfileEdit): Promise<void> {
    let saved = false;
    while (!saved) saved = await this.#db.transaction().execute((db) => this.#trySave(edit, db));
  }

  /** Gives a group another's profile. What is already saved for the group itself wins a field. */
  async inherit(group: string, inherited: Profile, user: string): Promise<void> {
    const profile = mergeProfiles([inherited, (await this.get(group)).profile ?? {}]);
    if (profile !== UNDECLARED) await this.save({ group, profile, user });
  }

  /** False when another replica has just taken the next revision. */
  async #trySave(
    { group, profile, user, revision: seen }: ProfileEdit,
    db: Kysely<Tables>,
  ): Promise<boolean> {
    const saved = await this.get(group, db);
    const [before, after] = [
      saved.profile && JSON.stringify(saved.profile),
      profile && JSON.stringify(profile),
    ];
    if (before === after) return true;
    if (seen !== undefined && seen !== saved.revision) throw await this.#conflict(group, db);
    const key = { cluster_key: this.clusterKey, group_id: group, revision: saved.revision + 1 };
    const audit = { changed_at: isoTime(Date.now()), changed_by: user };
    const { numInsertedOrUpdatedRows: audited } = await db
      .insertInto('profile_changes')
      .values({ ...key, ...audit, profile_before: before, profile_after: after })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (!audited) return false;
    await db
      .deleteFrom('profiles')
      .where('cluster_key', '=', this.clusterKey)
      .where('group_id', '=', group)
      .execute();
    await db
      .insertInto('profiles')
      .values({ ...key, profile: after })
      .execute();
    return true;
  }

  /** Newest first. */
  async changes(
    { group, limit, offset }: { group?: string; limit: number; offset: number },
    db: Kysely<Tables> = this.#db,
  ): Promise<ProfileChange[]> {
    const all = db.selectFrom('profile_changes').selectAll().where('cluster_key', '=', this.clusterKey);
    const rows = await (group === undefined ? all : all.where('group_id', '=', group))
      .orderBy('changed_at', 'desc')
      .orderBy('group_id')
      .orderBy('revision', 'desc')
      .limit(limit)
      .offset(offset)
      .execute();
    return decodeRows(db, 'profile_changes', rows, (row) => ({
      group: row.group_id,
      revision: row.revision,
      at: row.changed_at,
      user: row.changed_by,
      before: parse(row.profile_before),
      after: parse(row.profile_after),
    }));
  }

  async #conflict(group: string, db: Kysely<Tables>): Promise<Failure> {
    const [last] = await this.changes({ group, limit: 1, offset: 0 }, db);
    const by = last
      ? `${last.user} changed this profile at ${formatUtc(last.at)}`
      : 'This profile was changed';
    return new Failure('refused', 'profile-changed', `${by}, after you opened it. Load it again, then edit.`);
  }
}
