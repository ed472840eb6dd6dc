import type { Migration } from 'kysely';

export const watchMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable('group_tracks')
      .addColumn('cluster_key', 'text', (column) => column.notNull())
      .addColumn('group_key', 'text', (column) => column.notNull())
      .addColumn('track', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('group_tracks_key', ['cluster_key', 'group_key'])
      .execute();
  },
};
