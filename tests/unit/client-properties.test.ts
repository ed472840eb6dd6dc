import { createPrivateKey, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Failure } from '@/lib/errors';
import { readClientProperties } from '@/lib/config/client-properties/client-properties';
import { keytool, newIdentity } from '../support/kafka-certificates';
import { scratchDir, scratchFile } from '../support/offsetscope';

const read = (...lines: string[]) => readClientProperties(scratchFile('client.properties', lines.join('\n')));
const PLAIN = ['security.protocol=SASL_PLAINTEXT', 'sasl.mechanism=PLAIN'];
const JAAS = 'sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required';

function refusal(...lines: string[]): string {
  try {
    read(...lines);
  } catch (error) {
    expect(error).toMatchObject({ kind: 'bad-input' });
    return (error as Failure).message;
  }
  throw new Error('It was accepted.');
}

describe('SASL', () => {
  const clean = [
    'bootstrap.servers=kafka-1.example:9093,kafka-2.example:9093',
    'security.protocol=SASL_SSL',
    'sasl.mechanism=SCRAM-SHA-512',
    'sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\',
    '    username="reader" \\',
    '    password="red,fox;9=x";',
    '',
  ].join('\n');

  it.each<[string, (text: string) => string]>([
    ['nothing odd', (text) => text],
    ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['spaces at the ends of lines', (text) => text.replaceAll('\n', '  \n')],
    ['single quotes', (text) => text.replaceAll('"', "'")],
    ['no final semicolon', (text) => text.replace('";', '"')],
    ['a space before the semicolon', (text) => text.replace('";', '" ;')],
    ['colons and spaces', (text) => text.replace(/^([\w.]+)=/gm, '$1 : ').replace(',kafka', ', kafka')],
    ['lower-case values', (text) => text.replace('SASL_SSL', 'sasl_ssl').replace('SCRAM-SHA', 'scram-sha')],
    ['a shaded class', (text) => text.replace('org.apache', 'kafkashaded.org.apache')],
    ['keys for other purposes', (text) => `# shop\ngroup.id=billing\nschema.registry.url=\${URL}\n${text}`],
    [
      "librdkafka's spelling",
      (text) =>
        `${text.split('sasl.mech')[0]}sasl.mechanisms=SCRAM-SHA-512\nsasl.username=reader\nsasl.password=red,fox;9=x`,
    ],
  ])('reads a file with %s', (_name, change) => {
    expect(read(change(clean))).toEqual({
      settings: {
        bootstrapServers: ['kafka-1.example:9093', 'kafka-2.example:9093'],
        sasl: { mechanism: 'SCRAM-SHA-512', username: 'reader', password: 'red,fox;9=x' },
        tls: { verifyHostname: true },
      },
      warnings: [],
    });
  });

  it('keeps an Event Hubs connection string whole', () => {
    const password = 'Endpoint=sb://demo.example/;SharedAccessKeyName=r;SharedAccessKey=AAAA=';
    const { sasl } = read(...PLAIN, `${JAAS} username="$ConnectionString" password="${password}";`).settings;
    expect(sasl).toEqual({ mechanism: 'PLAIN', username: '$ConnectionString', password });
  });

  it('undoes escapes twice, for any password', () => {
    fc.assert(
      fc.property(fc.string({ minLength: 1 }), (tail) => {
        const escaped = `p${tail}`.replace(/["\\]/g, '\\$&').replaceAll('\\', '\\\\');
        expect(read(...PLAIN, `${JAAS} username=u password="${escaped}";`).settings.sasl!.password).toBe(
          `p${tail}`,
        );
      }),
      { seed: 2 },
    );
  });

  it.each([
    ['For a Kerberos cluster', 'security.protocol=SASL_SSL', 'sasl.mechanism=GSSAPI'],
    ['means GSSAPI', 'security.protocol=SASL_SSL', 'sasl.password=hunter2'],
    [
      'Krb5LoginModule',
      ...PLAIN,
      'sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true;',
    ],
    ['Delegation tokens', ...PLAIN, `${JAAS} username="u" password="hunter2" tokenauth="true";`],
    ['unclosed quote', ...PLAIN, `${JAAS} username="u" password="hunter2;`],
    ['goes on after its ";"', ...PLAIN, `${JAAS} username=u password=x;hunter2;`],
    ['backslash', ...PLAIN, JAAS, 'username="u"', 'password="hunter2";'],
    ['backslash', ...PLAIN, 'sasl.jaas.config=', 'org.example.PlainLoginModule required password="hunter2";'],
    ['SASL needs a password', ...PLAIN, 'sasl.username=u', 'sasl.password=', 'hunter2'],
    ['password in sasl.jaas.config is a placeholder', ...PLAIN, `${JAAS} username="u" password="<hunter2>";`],
    ['sasl.password is a placeholder', ...PLAIN, 'sasl.username=u', 'sasl.password=${hunter2}'],
    [
      'sasl.login.callback.handler.class',
      ...PLAIN,
      `${JAAS} username=u password=hunter2`,
      'sasl.login.callback.handler.class=a.B',
    ],
    ['no security.protocol', 'sasl.mechanism=PLAIN', 'sasl.password=hunter2'],
    ['no security.protocol TLS', 'security.protocol=TLS'],
    ['This is a JAAS file', 'KafkaClient {', '  a.PlainLoginModule required', '  password="hunter2";', '};'],
    ['as security.protocol', 'kafka.security.protocol=SASL_SSL'],
    ['as sasl.jaas.config', 'KAFKA_CLUSTERS_0_PROPERTIES_SASL_JAAS_CONFIG=hunter2'],
    ['as bootstrap.servers', 'spring:', '  kafka:', '    bootstrap-servers: kafka:9092'],
    ['quotes are part of a value', 'security.protocol="SSL"'],
    ['request.timeout.ms', 'request.timeout.ms=30s'],
  ])('refuses with "%s", and quotes no secret', (reason, ...lines) => {
    const message = refusal(...lines);
    expect(message).toContain(reason);
    expect(message).not.toContain('hunter2');
  });

  it('reads or refuses any text', () => {
    const pieces = fc.constantFrom(
      ...PLAIN,
      JAAS,
      '\n',
      '\n',
      '\\',
      '\\u',
      '"',
      "'",
      ';',
      '=',
      ' ',
      'password',
      '__proto__',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 25, size: 'max' }), (parts) => {
        try {
          read(...PLAIN, parts.join(''));
        } catch (error) {
          expect(error).toBeInstanceOf(Failure);
        }
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});

describe('TLS', () => {
  const SSL = 'security.protocol=SSL';
  const { cert, key } = newIdentity('client');

  it('restores PEM that is written on one line', () => {
    const flat = (pem: string) => pem.replaceAll('\n', ' ');
    const { tls } = read(
      SSL,
      `ssl.keystore.certificate.chain=${flat(cert)}`,
      `ssl.keystore.key=${flat(key)}`,
    ).settings;
    expect(tls).toEqual({ cert, key, verifyHostname: true });
  });

  it('finds a store beside the file', () => {
    const path = scratchFile('client.properties', `${SSL}\nssl.truststore.location=beside.pem`);
    writeFileSync(join(dirname(path), 'beside.pem'), `Bag Attributes\n${cert}${cert}`);
    expect(readClientProperties(path).settings.tls!.ca).toBe(cert + cert);
  });

  it.each(['', 'none'])('turns host name checks off with the algorithm "%s"', (value) => {
    expect(read(SSL, `ssl.endpoint.identification.algorithm=${value}`).settings.tls!.verifyHostname).toBe(
      false,
    );
  });

  it('warns of settings that have no effect', () => {
    expect(read(SSL, 'ssl.cipher.suites=A', 'sasl.mechanism=PLAIN').warnings).toEqual([
      expect.stringContaining('ssl.cipher.suites is not used'),
      expect.stringContaining('sasl.mechanism has no effect with security.protocol=SSL'),
    ]);
  });

  it.each(['JKS', 'PKCS12'])(
    "reads an elliptic-curve key from keytool's %s store, given its password",
    async (type) => {
      const path = join(scratchDir(), 'store');
      const store = ['-keystore', path, '-storetype', type, '-storepass', 'hunter2', '-keypass', 'hunter2'];
      await keytool('-genkeypair', '-keyalg', 'EC', '-dname', 'CN=client', ...store);
      const lines = [SSL, `ssl.keystore.location=${path}`];
      const tls = read(...lines, 'ssl.keystore.password=hunter2').settings.tls!;
      expect(new X509Certificate(tls.cert!).checkPrivateKey(createPrivateKey(tls.key!))).toBe(true);

      const message = refusal(...lines, 'ssl.keystore.password=hunter3');
      expect(message).toMatch(/ssl\.keystore\.location .* Check its password/);
      expect(message).not.toContain('hunter');
    },
  );

  it.each([
    ['ssl.truststore.location (no-such.jks) cannot be read', () => 'ssl.truststore.location=no-such.jks'],
    [
      'keytool -importkeystore',
      () => `ssl.truststore.location=${scratchFile('s', Buffer.from('cececece00', 'hex'))}`,
    ],
    ['openssl pkcs12', () => `ssl.truststore.location=${scratchFile('s', 'not a store')}`],
    ['holds no certificate', () => `ssl.ca.location=${scratchFile('s', key)}`],
    ["needs the client's private key", () => `ssl.certificate.location=${scratchFile('s', cert)}`],
    ['verification=false is not supported', () => 'enable.ssl.certificate.verification=false'],
    ['ssl.crl.location is not supported', () => 'ssl.crl.location=crl.pem'],
  ])('refuses with "%s"', (reason, line) => {
    expect(refusal(SSL, line())).toContain(reason);
  });
});
