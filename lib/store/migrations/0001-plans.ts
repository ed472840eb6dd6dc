import type { ColumnDefinitionBuilder, Migration } from 'kysely';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

export const plansMigration: Migration = {
  async up({ schema }) {
    await schema
      .createTable('plans')
      .addColumn('id', 'text', key)
      .addColumn('cluster_key', 'text', required)
      .addColumn('group_key', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('chore', 'text')
      .addColumn('chore_at', 'text')
      .addColumn('expires_at', 'text', required)
      .addColumn('partitions', 'integer', required)
      .addColumn('document', 'text', required)
      .execute();
    await schema.createIndex('plans_by_chore').on('plans').columns(['cluster_key', 'chore']).execute();
    await schema.createIndex('plans_by_status').on('plans').columns(['status', 'expires_at']).execute();

    await schema
      .createTable('plan_attempts')
      .addColumn('id', 'text', key)
      .addColumn('cluster', 'text', required)
      .addColumn('cluster_key', 'text', required)
      .addColumn('group_key', 'text', required)
      .addColumn('attempted_at', 'text', required)
      .addColumn('finished_at', 'text')
      .addColumn('group_search', 'text', required)
      .addColumn('user_search', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('entry', 'text', required)
      .execute();
    await schema
      .createIndex('plan_attempts_by_time')
      .on('plan_attempts')
      .columns(['cluster_key', 'attempted_at', 'id'])
      .execute();
    await schema
      .createIndex('plan_attempts_by_group')
      .on('plan_attempts')
      .columns(['group_key', 'finished_at'])
      .execute();

    await schema
      .createTable('plan_locks')
      .addColumn('group_key', 'text', key)
      .addColumn('token', 'text', required)
      .addColumn('host', 'text', required)
      .addColumn('pid', 'integer', required)
      .addColumn('expires_at', 'text', required)
      .execute();
  },
};
