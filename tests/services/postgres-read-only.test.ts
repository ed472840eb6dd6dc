import { expect, onTestFinished, test } from 'vitest';
import { StoreMonitor } from '@/lib/store/trouble';
import { postgresStore } from '@/lib/store/postgres';
import { DutyLock } from '@/lib/store/postgres-lock';
import { ReplicaTable } from '@/lib/monitor/replicas/table';
import { openStore } from '@/lib/store/store';
import { startPostgres } from '@/tests/support/projection-databases';

test('a session that began read-only is replaced once the database takes writes again', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const [database, other] = [await postgres.create(), await postgres.create()];
  const [databaseUrl, monitor] = [database.url, new StoreMonitor()];
  const name = new URL(databaseUrl).pathname.slice(1);
  const setReadOnly = (on: boolean) =>
    other.query(`alter database "${name}" set default_transaction_read_only = ${on}`);
  await (await openStore('', 'create', { databaseUrl })).destroy();
  const lock = new DutyLock('scan', { databaseUrl, replica: 'a', silenceMs: 30_000, monitor });

  await setReadOnly(true);
  const store = await postgresStore(databaseUrl, monitor);
  const board = new ReplicaTable(store, 'scan');
  await expect(board.publish('first')).rejects.toMatchObject({ trouble: 'unwritable' });
  expect(await lock.newSessionCanWrite()).toBe(false);

  await setReadOnly(false);
  await board.publish('second');
  expect([await board.notice(), await lock.newSessionCanWrite()]).toEqual(['second', true]);
  await store.destroy();
});
