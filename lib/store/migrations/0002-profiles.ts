import type { Migration } from 'kysely';

export const profilesMigration: Migration = {
  async up(db) {
    await db.schema
      .createTable('profiles')
      .addColumn('cluster_key', 'text', (column) => column.notNull())
      .addColumn('group_id', 'text', (column) => column.notNull())
      .addColumn('revision', 'integer', (column) => column.notNull())
      .addColumn('profile', 'text')
      .addPrimaryKeyConstraint('profiles_key', ['cluster_key', 'group_id'])
      .execute();
    await db.schema
      .createTable('profile_changes')
      .addColumn('cluster_key', 'text', (column) => column.notNull())
      .addColumn('group_id', 'text', (column) => column.notNull())
      .addColumn('revision', 'integer', (column) => column.notNull())
      .addColumn('changed_at', 'text', (column) => column.notNull())
      .addColumn('changed_by', 'text', (column) => column.notNull())
      .addColumn('profile_before', 'text')
      .addColumn('profile_after', 'text')
      .addPrimaryKeyConstraint('profile_changes_key', ['cluster_key', 'group_id', 'revision'])
      .execute();
    await db.schema
      .createIndex('profile_changes_by_time')
      .on('profile_changes')
      .columns(['cluster_key', 'changed_at'])
      .execute();
    await db.schema
      .createTable('group_sightings')
      .addColumn('cluster_key', 'text', (column) => column.notNull())
      .addColumn('group_id', 'text', (column) => column.notNull())
      .addColumn('first_seen_at', 'text', (column) => column.notNull())
      .addColumn('gone_since', 'text')
      .addColumn('client', 'text')
      .addColumn('client_evidence', 'text')
      .addPrimaryKeyConstraint('group_sightings_key', ['cluster_key', 'group_id'])
      .execute();
  },
};
