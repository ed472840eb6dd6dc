import { createPrivateKey, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveConfig } from '@/lib/config/config';
import { addressOf } from '@/lib/config/database-address/address';
import { newIdentity } from '@/tests/support/kafka-certificates';
import { scratchDir } from '@/tests/support/offsetscope';

const folder = scratchDir();
const read = (url: string) => addressOf(url, undefined, (path) => join(folder, path));
const [PG, MYSQL, MARIADB] = ['postgresql', 'mysql', 'mariadb'].map((scheme) => `jdbc:${scheme}://db/shop?`);

// As each driver's own documentation gives them.
test.each([
  [`${PG}ssl`, 'verify-full'],
  [`${PG}ssl=false`, 'prefer'],
  [`${PG}ssl=true&sslmode=require`, 'encrypt'],
  [`${PG}password=a#b&sslmode=VERIFY-FULL`, 'verify-full'],
  [`${MYSQL}useSSL=true`, 'prefer'],
  [`${MYSQL}useSSL=true&requireSSL=true`, 'encrypt'],
  [`${MYSQL}useSSL=true&verifyServerCertificate=true`, 'verify-ca'],
  [`${MYSQL}useSSL=false&sslmode=verify_identity`, 'verify-full'],
  [`${MYSQL}useSSL=false&serverTimezone=UTC&cachePrepStmts=true`, 'off'],
  [`${MARIADB}useSsl`, 'verify-full'],
  [`${MARIADB}useSSL=true&trustServerCertificate=true`, 'encrypt'],
  [`${MARIADB}useSsl=true&disableSslHostnameVerification=true`, 'verify-ca'],
  ['mysql://db/shop?sslMode=VERIFY_IDENTITY', 'verify-full'],
  ['mysql://db/shop', undefined],
])('%s has the TLS mode %s', (url, mode) => expect(read(url).tls?.mode).toBe(mode));

test.each([
  'postgres://app:p%40ss@db:5433/shop?sslmode=require&sslrootcert=%2Fca.pem',
  'postgres://%2Fvar%2Frun%2Fpostgresql/shop',
  'postgres:///shop?host=%2Fvar%2Frun%2Fpostgresql',
  'mysql://app:a,b(c@[::1]:3307/shop?ssl=%7B%22rejectUnauthorized%22%3Atrue%7D',
])("%s is its driver's own, and stays as it is", (url) =>
  expect(read(url)).toMatchObject({ url, tls: undefined }),
);

test.each([
  [`${PG}currentschema=shipping`, 'the option currentschema'],
  ['postgres://db/shop?schema=shipping', 'the option schema'],
  [`${PG}currentSchema=a&currentSchema=b`, 'twice'],
  [`${PG}socketFactory=x&PGDBNAME=y`, 'the option socketFactory and the option PGDBNAME'],
  [`${PG}sslmode=verify-ca`, 'needs the CA'],
  [`${PG}sslmode=verify-full&sslfactory=org.postgresql.ssl.NonValidatingFactory`, 'contradicts'],
  [`${PG}sslmode=verify-full&sslrootcert=absent.pem`, 'cannot be read'],
  [`${PG}channelBinding=require`, 'channelBinding a value'],
  [`${PG}targetServerType=primary`, 'targetServerType a value'],
  [`${MYSQL}sslMode=constructor`, 'sslMode a value'],
  [`${MYSQL}sslMode=REQUIRED&ssl={}`, 'Keep one'],
  [`${MYSQL}sslMode=VERIFY_CA&fallbackToSystemTrustStore=false`, 'names no trust store'],
  [`${MYSQL}sessionVariables=sql_mode=x`, 'the option sessionVariables'],
  [`${MARIADB}sslMode=verify-full&serverSslCert=classpath:ca.pem`, 'only Java can find'],
  ['mariadb://db/shop?serverSslCert=ca.pem', 'the option serverSslCert'],
  ['jdbc:postgresql://one:5432,two:5432/shop', 'several hosts'],
  ['jdbc:mariadb:replication://one/shop', 'several hosts'],
  ['jdbc:mysql://(host=db,sslMode=REQUIRED)/shop', 'several hosts'],
  ['jdbc:postgresql:shop', 'is not postgres://'],
  ['jdbc:sqlite:app.db?mode=ro', 'the option mode'],
])('%s is refused', (url, words) => {
  const clusters = [{ name: 'shop', projectionStores: [{ name: 'app', url }] }];
  expect(() => resolveConfig({ clusters }, 'test')).toThrow(words);
});

test.each([`${PG}password=a&hunter2`, `${MYSQL}password=a&hunter2=b`, 'postgres://app:1?hunter2@db/shop'])(
  'the refusal of %s does not repeat the password',
  (url) => expect(() => read(url)).toThrow(/^(?!.*hunter2).*part of the password/),
);

test('any password arrives as it was meant, and hides no option after it', () => {
  const check = (password: string) => {
    const encoded = encodeURIComponent(password);
    const mysql = read(`${MYSQL}user=app&password=${encoded}&sslMode=REQUIRED`);
    expect([decodeURIComponent(new URL(mysql.url).password), mysql.tls?.mode]).toEqual([password, 'encrypt']);
    const postgres = read(`${PG}password=${encoded}&currentSchema=shipping`);
    expect([new URL(postgres.url).searchParams.get('password'), postgres.searchPath]).toEqual([
      password,
      'shipping',
    ]);
    // MariaDB's driver decodes nothing.
    expect(decodeURIComponent(new URL(read(`${MARIADB}password=${encoded}`).url).password)).toBe(encoded);
  };
  fc.assert(fc.property(fc.string({ unit: 'grapheme' }), check), { seed: 12 });
});

test("pgJDBC's DER certificate and encrypted key are read", () => {
  const { cert, key } = newIdentity('client');
  const der = { format: 'der', type: 'pkcs8', cipher: 'aes-256-cbc', passphrase: 'hush' } as const;
  writeFileSync(join(folder, 'client.crt'), new X509Certificate(cert).raw);
  writeFileSync(join(folder, 'client.pk8'), createPrivateKey(key).export(der));
  const { tls } = read(`${PG}sslmode=require&sslcert=client.crt&sslkey=client.pk8&sslpassword=hush`);
  expect(tls).toMatchObject({ cert, key });
});
