import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addressOf } from '@/lib/config/database-address/address';
import { inSession } from '@/lib/sources/projections/sql/session';
import { newIdentity } from '../support/kafka-certificates';
import { scratchDir } from '../support/offsetscope';
import { startMariaDb, startPostgres, type DatabaseServer } from '../support/projection-databases';
import { projectionSuite } from '../support/projection-suite';
import { clusterWith, OFFSETS, openProduct, seedCarts, storedOffsets } from '../support/projections';

const ca = newIdentity('ca');
const identity = newIdentity('database', ca, '127.0.0.1');
const folder = scratchDir();
writeFileSync(join(folder, 'ca.pem'), ca.cert);
writeFileSync(join(folder, 'other.pem'), newIdentity('other').cert);

/** The same database as a Java application names it. */
function jdbcUrl(url: string, scheme: string, options: string, host = '127.0.0.1') {
  const { username, port, pathname } = new URL(url);
  return `jdbc:${scheme}://${host}:${port}${pathname}?user=${username}&${options}`;
}

/** What the server itself says of the connection: `TLSv1.3`, `plaintext`, or why there is none. */
function transportOf(url: string) {
  const address = addressOf(url, undefined, (path) => join(folder, path));
  const query =
    address.dialect === 'postgres'
      ? sql`select version as "Value" from pg_stat_ssl where pid = pg_backend_pid()`
      : sql`show session status like 'Ssl_version'`;
  return inSession(
    address,
    60_000,
    async (session) => (await session.run(query)).rows[0]!.Value || 'plaintext',
  ).catch((error: Error) => error.message);
}

const TLS = /^TLSv1\.[23]$/;
const [PLAINTEXT, UNTRUSTED, WRONG_HOST] = [/^plaintext$/, /unable to verify/, /does not match certificate/];
type TlsCase = [scheme: string, options: string, outcome: RegExp, host?: string];

// The certificate is good for 127.0.0.1, and not for localhost.
const POSTGRES_TLS: TlsCase[] = [
  ['postgresql', '', TLS],
  ['postgresql', 'sslmode=disable', PLAINTEXT],
  ['postgresql', 'sslmode=require', TLS],
  ['postgresql', 'ssl=true', UNTRUSTED],
  ['postgresql', 'ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory', TLS],
  ['postgresql', 'sslmode=verify-ca&sslrootcert=ca.pem', TLS, 'localhost'],
  ['postgresql', 'sslmode=verify-ca&sslrootcert=other.pem', UNTRUSTED],
  ['postgresql', 'sslmode=verify-full&sslrootcert=ca.pem', TLS],
  ['postgresql', 'sslmode=verify-full&sslrootcert=ca.pem', WRONG_HOST, 'localhost'],
];
const MYSQL_TLS: TlsCase[] = [
  ['mysql', '', TLS],
  ['mysql', 'useSSL=false', PLAINTEXT],
  ['mysql', 'sslMode=REQUIRED&tlsVersions=TLSv1.3', /^TLSv1\.3$/],
  ['mysql', 'sslMode=VERIFY_IDENTITY', UNTRUSTED],
  ['mysql', 'sslMode=VERIFY_CA&trustCertificateKeyStoreUrl=file:ca.pem', TLS, 'localhost'],
  ['mysql', 'sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:ca.pem', TLS],
  ['mysql', 'sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:ca.pem', WRONG_HOST, 'localhost'],
  ['mariadb', '', PLAINTEXT],
  ['mariadb', 'sslMode=trust', TLS],
  ['mariadb', 'useSsl=true&serverSslCert=other.pem', UNTRUSTED],
  ['mariadb', 'sslMode=verify-full&serverSslCert=ca.pem', TLS],
];

describe.each([
  {
    name: 'PostgreSQL',
    start: startPostgres,
    tlsCases: POSTGRES_TLS,
    requiresTls: 'sslmode=require',
    lock: ['begin', 'lock table event_tag'],
    waiters: 'select 1 from pg_locks where not granted',
  },
  {
    name: 'MariaDB',
    start: startMariaDb,
    tlsCases: MYSQL_TLS,
    requiresTls: 'sslMode=VERIFY_IDENTITY',
    lock: ['lock tables event_tag write'],
    waiters: "select 1 from information_schema.processlist where state like 'Waiting for table%'",
  },
])('$name', ({ name, start, tlsCases, requiresTls, lock, waiters }) => {
  let server: DatabaseServer;
  beforeAll(async () => void (server = await start(identity)));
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

  test('a JDBC URL gets the TLS that it asks for', async () => {
    const { url } = await carts();
    for (const [scheme, options, outcome, host] of tlsCases)
      expect
        .soft(await transportOf(jdbcUrl(url, scheme, options, host)), `${scheme} ${options}`)
        .toMatch(outcome);
  });

  test('a server without TLS is used only where TLS is not required', async () => {
    const plain = await start();
    onTestFinished(() => plain.stop());
    const database = await plain.create();
    await database.close();
    const [scheme] = tlsCases[0]!;
    expect(await transportOf(jdbcUrl(database.url, scheme, ''))).toBe('plaintext');
    expect(await transportOf(jdbcUrl(database.url, scheme, requiresTls))).toMatch(/does not support/);
  });

  if (name === 'PostgreSQL') {
    test('currentSchema reads and resets that schema, and leaves the default one alone', async () => {
      const database = await carts();
      await database.query('create schema empty; create schema shipping; set search_path = shipping');
      await seedCarts(database);
      await database.query(`update ${OFFSETS} set current_offset = '6' where projection_key = 't-1'`);
      const reset = async (options: string, offset: string) => {
        const product = await openProduct(clusterWith(jdbcUrl(database.url, 'postgresql', options)));
        onTestFinished(product.close);
        const [{ stored }] = (await product.view()).projection!.keys as [{ stored: string }];
        const plan = await product.preview({ topics: [{ topic: 't-1' }], to: { mode: 'offset', offset } });
        await product.apply(plan).catch(() => undefined);
        const offsets = await Promise.all(
          ['shipping', 'public'].map((schema) => storedOffsets(database, `${schema}.${OFFSETS}`)),
        );
        return [stored, ...offsets.map((each) => each['t-1'])];
      };
      expect(await reset('currentSchema=shipping', '12')).toEqual(['6', '12', '4']);
      expect(await reset('currentSchema=empty,Shipping,public', '1')).toEqual(['12', '1', '4']);
      expect(await reset('currentSchema=shipping&readOnly=true', '6')).toEqual(['1', '1', '4']);
      expect(
        (await viewAt(jdbcUrl(database.url, 'postgresql', 'currentSchema=misspelt'))).problem,
      ).not.toBeNull();
    });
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
