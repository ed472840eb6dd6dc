import type { Migration } from 'kysely';

/** Run in the order of their names. One that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {};
