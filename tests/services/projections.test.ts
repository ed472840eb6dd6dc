import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startMariaDb, startPostgres, type DatabaseServer } from '../support/projection-databases';
import { projectionSuite } from '../support/projection-suite';
import { clusterWith, openProduct, seedCarts } from '../support/projections';

describe.each([
  {
    name: 'PostgreSQL',
    start: startPostgres,
    lock: ['begin', 'lock table event_tag'],
    waiters: 'select 1 from pg_locks where not granted',
  },
  {
    name: 'MariaDB',
    start: startMariaDb,
    lock: ['lock tables event_tag write'],
    waiters: "select 1 from information_schema.processlist where state like 'Waiting for table%'",
  },
])('$name', ({ start, lock, waiters }) => {
  let server: DatabaseServer;
  beforeAll(async () => void (server = await start()));
  afterAll(() => server?.stop());

  projectionSuite(() => server.create());

  async function carts() {
    const database = await server.create();
    onTestFinished(() => database.close());
    await seedCarts(database);
    return database;
  }
  async function viewAt(url: string, timeout = '1m') {
    const product = await openProduct(clusterWith(url, { timeout }));
    onTestFinished(product.close);
    return product.view();
  }

  test('a locked journal makes the backlog unknown, leaves the offsets, and ends its query', async () => {
    const database = await carts();
    for (const statement of lock) await database.query(statement);
    const group = await viewAt(database.url, '5s');
    expect(group).toMatchObject({ lag: null, partial: true, problem: null });
    expect(group.projection!.keys[0]).toMatchObject({
      stored: '4',
      backlog: { problem: { code: 'timed-out' } },
    });
    await expect.poll(() => database.query(waiters)).toEqual([]);
  });

  test('a refused sign-in is named without the password', async () => {
    const group = await viewAt((await carts()).url.replace(/\/\/\w+@/, '//stranger:hunter2@'));
    expect(group.problem!.code).toBe('not-authorised');
    expect(group.problem!.message).not.toContain('hunter2');
  });

  test('a server that never answers is given up, and its socket closed', async () => {
    const silent = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
    onTestFinished(() => void silent.close());
    await once(silent, 'listening');
    const closed = once(silent, 'connection').then(([socket]) =>
      once(socket.resume(), 'end').then(() => socket.destroy()),
    );
    const url = (await carts()).url.replace(/:\d+/, `:${(silent.address() as AddressInfo).port}`);
    expect((await viewAt(url, '2s')).problem!.code).toBe('timed-out');
    await closed;
  });
});
