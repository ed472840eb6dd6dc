import type { Migration } from 'kysely';
import { profilesMigration } from './0002-profiles';

/** Run in the order of their names. One that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {
  '0002-profiles': profilesMigration,
};
