import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { ALL_MIGRATIONS, applyMigrations } from '@/lib/store/migrate';
import { StoreMonitor } from '@/lib/store/trouble';
import { ReplicaTable } from '@/lib/monitor/replicas/table';
import { sqliteStore } from '@/lib/store/sqlite';
import { openStore, sqliteFileIn } from '@/lib/store/store';
import { scratchDir } from '@/tests/support/offsetscope';
import { storeSuite } from '@/tests/support/store-suite';

storeSuite('SQLite', async () => {
  const dir = scratchDir();
  const digest = (name: string) =>
    createHash('sha256')
      .update(readFileSync(join(dir, name)))
      .digest('hex');
  return {
    open: () => openStore(dir, 'create'),
    contents: async () => readdirSync(dir).map((name) => [name, digest(name)]),
    async upgrade() {
      const database = new Database(sqliteFileIn(dir));
      database.exec("insert into kysely_migration values ('9999-future', ''); pragma journal_mode = delete");
      database.close();
    },
  };
});

test('the released migrations give the schema that was released', async () => {
  const store = sqliteStore(':memory:');
  await applyMigrations(store, ALL_MIGRATIONS.slice(0, 8));
  const { rows } = await sql<{
    sql: string;
  }>`select sql from sqlite_master where sql is not null order by name`.execute(store);
  const released = readFileSync(join(import.meta.dirname, '../released/schema.sql'), 'utf8');
  expect(rows.map((row) => `${row.sql};\n`).join('')).toBe(released);
});

test('while another process has the write lock, reads go on and a write waits', async () => {
  const dir = scratchDir();
  const board = new ReplicaTable(await openStore(dir, 'create'), 'scan');
  await board.publish('before');
  const other = new Database(sqliteFileIn(dir)).exec('begin immediate');
  const written = board.publish('after');
  expect(await board.notice()).toBe('before');
  other.close();
  await written;
  expect(await board.notice()).toBe('after');
});

test('a full database is reported, keeps what it had, and works again when there is room', async () => {
  const monitor = new StoreMonitor();
  const store = await openStore(scratchDir(), 'create', { monitor });
  const board = new ReplicaTable(store, 'scan');
  await board.publish('small');
  await sql`pragma max_page_count = 1`.execute(store);
  const large = () =>
    store
      .transaction()
      .execute((inside) => new ReplicaTable(inside, 'scan').publish('large', Buffer.alloc(1e6)));
  await expect(large()).rejects.toThrow('The database is full');
  expect([await board.notice(), monitor.trouble(60_000)?.status]).toEqual(['small', 'full']);
  await sql`pragma max_page_count = 100000`.execute(store);
  await large();
  expect(await board.notice()).toBe('large');
});
