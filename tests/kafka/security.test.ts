import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { uniqueName } from '../support/kafka';
import { encryptKey, javaStores, newIdentity } from '../support/kafka-certificates';
import { connect } from '../support/kafka-client';
import { PASSWORD, SESSION_MS, startSecuredKafka, type SecuredKafka } from '../support/kafka-secured';
import { cliJson, configFile, runCli, scratchDir, scratchFile } from '../support/offsetscope';

let kafka: SecuredKafka;
let orders: string;
let audit: string;

beforeAll(async () => {
  kafka = await startSecuredKafka(['viewer', 'nobody']);
  const { fixture, allow } = kafka;
  [orders, audit] = [await fixture.createTopic('orders'), await fixture.createTopic('audit')];
  await fixture.produce(orders, 10);
  await fixture.commit('billing', [{ topic: orders, partition: 0, offset: 4 }]);
  await fixture.commit('__vendor_probe', [{ topic: orders, partition: 0, offset: 1 }]);
  await allow('viewer', 'cluster', 'DESCRIBE');
  await allow('viewer', { group: 'billing' }, 'DESCRIBE');
  await allow('viewer', { topic: orders }, 'DESCRIBE');
});
afterAll(() => kafka?.stop());

async function expectBilling(...flags: string[]) {
  const { groups } = await cliJson(['describe', '--group', 'billing', ...flags]);
  expect(groups[0].partitions).toMatchObject([{ committed: '4', end: '10', lag: '6' }]);
}

const withProperties = (...lines: string[]) => [
  '--command-config',
  scratchFile('client.properties', lines.join('\n')),
];
const inline = (pem: string) => pem.trim().replaceAll('\n', ' \\\n  ');
const tls = () => ({ ca: kafka.ca.cert, verifyHostname: true });
const admin = (mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512', password = PASSWORD) => ({
  mechanism,
  username: 'admin',
  password,
});

describe('--command-config', () => {
  it.each([
    ['PLAIN', 'plain.PlainLoginModule'],
    ['SCRAM-SHA-256', 'scram.ScramLoginModule'],
    ['SCRAM-SHA-512', 'scram.ScramLoginModule'],
  ])('signs in with %s over TLS', async (mechanism, module) => {
    const flags = withProperties(
      'security.protocol=SASL_SSL',
      `sasl.mechanism=${mechanism}`,
      `sasl.jaas.config=org.apache.kafka.common.security.${module} required \\`,
      `  username="admin" password='${PASSWORD}';`,
      'ssl.truststore.type=PEM',
      `ssl.truststore.certificates=${inline(kafka.ca.cert)}`,
    );
    await expectBilling('--bootstrap-server', kafka.address.saslTls, ...flags);
  });

  it.each(['JKS', 'PKCS12'] as const)("does mutual TLS with keytool's %s stores", async (type) => {
    const { truststore, keystore } = await javaStores(
      scratchDir(),
      type,
      kafka.ca,
      kafka.client,
      'store-secret',
    );
    await expectBilling(
      ...withProperties(
        `bootstrap.servers=${kafka.address.mutualTls}`,
        'security.protocol=SSL',
        `ssl.truststore.location=${truststore}`,
        'ssl.truststore.password=store-secret',
        `ssl.keystore.location=${keystore}`,
        'ssl.keystore.password=store-secret',
      ),
    );
  });

  it("does mutual TLS in librdkafka's spelling, with an encrypted key", async () => {
    await expectBilling(
      ...withProperties(
        `metadata.broker.list=${kafka.address.mutualTls}`,
        'security.protocol=ssl',
        `ssl.ca.location=${scratchFile('ca.pem', kafka.ca.cert)}`,
        `ssl.certificate.location=${scratchFile('client.pem', kafka.client.cert)}`,
        `ssl.key.location=${scratchFile('client.key', encryptKey(kafka.client.key, 'key-secret'))}`,
        'ssl.key.password=key-secret',
      ),
    );
  });

  it('exits with 3 on a wrong password, warns of an idle setting, and prints no secret', async () => {
    const flags = withProperties(
      'security.protocol=SASL_PLAINTEXT',
      'sasl.mechanisms=PLAIN',
      'sasl.username=admin',
      'sasl.password=not-the-secret',
      'ssl.truststore.password=idle-secret',
    );
    const { exitCode, stdout, stderr } = await runCli([
      'describe',
      '--bootstrap-server',
      kafka.address.sasl,
      ...flags,
    ]);
    expect(exitCode).toBe(3);
    expect(stderr).toContain('SASL PLAIN authentication failed');
    expect(stderr).toContain('ssl.truststore.password has no effect');
    expect(stdout + stderr).not.toContain('secret');
  });
});

it('connects to each cluster of an offsetscope.yaml in its own way', async () => {
  const { address, ca, client } = kafka;
  const caFile = scratchFile('ca.pem', ca.cert);
  const identity = { certFile: scratchFile('c.pem', client.cert), keyFile: scratchFile('k.pem', client.key) };
  const [, commandConfig] = withProperties('security.protocol=SSL', `ssl.ca.location=${caFile}`);
  const clusters = [
    { name: 'tls', bootstrapServers: address.tls, tls: { caFile } },
    { name: 'scram', bootstrapServers: address.sasl, sasl: admin('SCRAM-SHA-256') },
    { name: 'mixed', bootstrapServers: address.mutualTls, commandConfig, tls: identity },
  ];
  const config = configFile({ clusters });
  for (const { name } of clusters) await expectBilling('--config', config, '--cluster', name);
});

describe('a connection that cannot work says why', () => {
  const cases: [string, keyof SecuredKafka['address'], () => Partial<ConnectionSettings>, RegExp][] = [
    ['nothing listens', 'nowhere', () => ({}), /connection was refused/],
    ['no TLS to a TLS listener', 'tls', () => ({}), /may need TLS/],
    ['TLS to a plain listener', 'sasl', () => ({ tls: tls() }), /may not use TLS/],
    ['an unknown CA', 'tls', () => ({ tls: { verifyHostname: true } }), /not signed by a CA that we trust/],
    ['no client certificate', 'mutualTls', () => ({ tls: tls() }), /may require a client certificate/],
    [
      "a stranger's certificate",
      'mutualTls',
      () => ({ tls: { ...tls(), ...newIdentity('stranger') } }),
      /may not trust our client certificate/,
    ],
    ['no SASL to a SASL listener', 'sasl', () => ({}), /may require SASL/],
    [
      'SASL to a listener without it',
      'tls',
      () => ({ tls: tls(), sasl: admin('PLAIN') }),
      /does not use SASL; try SSL/,
    ],
    [
      'a mechanism that is off',
      'sasl',
      () => ({ sasl: admin('SCRAM-SHA-512') }),
      /does not offer the SASL mechanism SCRAM-SHA-512/,
    ],
    [
      'a wrong SCRAM password',
      'sasl',
      () => ({ sasl: admin('SCRAM-SHA-256', 'wrong') }),
      /SCRAM-SHA-256 authentication failed/,
    ],
  ];
  it.each(cases)('%s', async (_name, listener, settings, reason) => {
    const scan = connect(kafka.address[listener], settings()).scan();
    await expect(scan).rejects.toThrow(reason);
    await expect(scan).rejects.toMatchObject({ kind: 'unreachable' });
  });

  it('a certificate for another host, unless host names are not verified', async () => {
    const address = kafka.address.tls.replace('127.0.0.1', 'localhost');
    await expect(connect(address, { tls: tls() }).scan()).rejects.toThrow('certificate is for another host');
    const { groups } = await connect(address, { tls: { ...tls(), verifyHostname: false } }).scan();
    expect(groups.has('billing')).toBe(true);
  });

  it('a bootstrap server that advertises an address where nothing listens', async () => {
    const { misadvertised, nowhere } = kafka.address;
    const client = connect(misadvertised);
    const sentence = `The bootstrap server ${misadvertised} answered, but broker 1 advertises ${nowhere}, which cannot be reached`;
    await expect(client.scan()).rejects.toThrow(sentence);
    await expect(client.scan({ groups: ['billing'] })).rejects.toThrow(sentence);
    await expect(client.deleteGroup('billing')).rejects.toThrow(sentence);
  });
});

describe('ACLs', () => {
  const as = (user: string) => connect(kafka.address.sasl, kafka.connectionOf(user));

  it('marks a group that may be listed but not described, and shows the rest', async () => {
    const { groups, topics, settings, problems } = await as('viewer').scan();
    expect(groups.get('__vendor_probe')).toMatchObject({ commits: [], problem: { code: 'not-authorised' } });
    expect(groups.get('billing')).toMatchObject({ commits: [{ offset: 4n }], problem: null });
    expect(topics.get(orders)).toMatchObject({ partitions: [{ end: 10n }], retention: null });
    expect(settings.offsetsRetentionMs).toBeNull();
    expect(problems).toEqual([]);
  });

  it('never calls a forbidden group absent', async () => {
    const { groups } = await as('nobody').scan({ groups: ['billing'] });
    expect(groups.get('billing')).toMatchObject({ state: 'Unknown', problem: { code: 'not-authorised' } });
  });

  it('refuses records, sizes and commits row by row', async () => {
    const [viewer, nobody] = [as('viewer'), as('nobody')];
    const place = { topic: orders, partition: 0 };
    const forbidden = [{ problem: { code: 'not-authorised' } }];
    expect(await viewer.recordTimes([{ ...place, offset: 0n }])).toMatchObject(forbidden);
    expect(await nobody.partitionSizes([place])).toMatchObject(forbidden);
    expect(
      await viewer.offsetsForTimes([
        { ...place, time: 0 },
        { topic: audit, partition: 0, time: 0 },
      ]),
    ).toMatchObject([{ value: { offset: 0n } }, ...forbidden]);
    for (const client of [viewer, nobody]) {
      expect(await client.commitOffsets('billing', [{ ...place, offset: 0n, metadata: '' }])).toMatchObject([
        { rejection: { error: 'GROUP_AUTHORIZATION_FAILED' } },
      ]);
    }
    expect(await kafka.fixture.committedOffsets('billing')).toEqual({ [`${orders}-0`]: 4n });
  });
});

it('signs in again before its session ends, so that a write is not lost', async () => {
  const client = connect(kafka.address.saslTls, { tls: tls(), sasl: admin('PLAIN') });
  const group = uniqueName('patient');
  await client.scan({ groups: [group] });
  // Writes are never repeated, so a connection that the broker dropped would throw.
  for (const expiry = Date.now() + SESSION_MS; Date.now() < expiry + 500; await sleep(200)) {
    await client.commitOffsets(group, [{ topic: orders, partition: 0, offset: 1n, metadata: '' }]);
  }
  expect(await kafka.fixture.committedOffsets(group)).toEqual({ [`${orders}-0`]: 1n });
});
