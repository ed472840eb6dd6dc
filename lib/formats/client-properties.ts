import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { readTls } from './client-properties-tls';
import { parseJaas } from './jaas';
import { PropertyFile } from './property-file';

export interface ClientProperties {
  settings: Partial<ConnectionSettings>;
  /** Security settings that have no effect here. */
  warnings: string[];
}

type Sasl = NonNullable<ConnectionSettings['sasl']>;

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'];
const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;
const LOGIN_MODULES = ['PlainLoginModule', 'ScramLoginModule'];
const SUPPORTED = 'offsetscope signs in with PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or a client certificate.';

/** Only keys of this shape are repeated in messages: a stray line may be a password. */
const SECURITY_KEY = /^(?:ssl|sasl|security)(?:\.[a-z0-9_]+)+$/;
/** Going on without these would connect in another way than the file asks for. */
const UNUSABLE_KEY = /\.class$|^ssl\.(?:crl|engine)\./;
const WRAPPED_KEY = /^[\w.-]*?(bootstrap[._-]?servers|security[._-]protocol|sasl[._-]jaas[._-]config)$/;

/** A word from the file, if it is safe to repeat. */
function shown(word: string): string {
  return /^[\w-]{1,30}$/.test(word) ? word : 'of that spelling';
}

/** Refuses what would otherwise pass as a file with no settings: a JAAS file, YAML, variables, a lost backslash. */
function checkShape(file: PropertyFile): void {
  if (file.keys.some((key) => /^kafkaclient\{?$/.test(key))) {
    throw file.failure(
      'This is a JAAS file. Put what is between its braces in the sasl.jaas.config of a client.properties.',
    );
  }
  for (const key of file.keys) {
    const bare = WRAPPED_KEY.exec(key)?.[1]
      ?.replace(/[_-]/g, '.')
      .replace(/p(?=servers)/, 'p.');
    if (bare !== undefined && !file.has(bare))
      throw file.failure(`Write ${key} as ${bare}, and the other keys likewise.`);
  }
  const stray = file.keys.some((key) => /^(?:username|password|[\w.]*loginmodule)$/.test(key));
  if (stray) {
    throw file.failure(
      'A user name, password or login module is on a line of its own. They belong in sasl.jaas.config, with a backslash at the end of each of its lines but the last.',
    );
  }
}

function readProtocol(file: PropertyFile): string {
  const protocol = file.get('security.protocol')?.toUpperCase().replace('-', '_');
  if (protocol === undefined) {
    const orphan = file.unusedKeys.find((key) => SECURITY_KEY.test(key));
    if (orphan === undefined) return 'PLAINTEXT';
    throw file.failure(`It has ${orphan} but no security.protocol. Add one of ${PROTOCOLS.join(', ')}.`);
  }
  if (PROTOCOLS.includes(protocol)) return protocol;
  if (/^["']/.test(protocol))
    throw file.failure(
      'In a properties file, quotes are part of a value. Remove those around security.protocol and the others.',
    );
  throw file.failure(`There is no security.protocol ${shown(protocol)}. Use one of ${PROTOCOLS.join(', ')}.`);
}

function readCredentials(file: PropertyFile): Partial<Sasl> {
  const jaas = file.get('sasl.jaas.config');
  if (jaas === undefined) return { username: file.get('sasl.username'), password: file.get('sasl.password') };

  const login = parseJaas(jaas);
  if ('fault' in login) throw file.failure(`sasl.jaas.config ${login.fault}.`);
  if (!LOGIN_MODULES.includes(login.module)) {
    throw file.failure(
      `The login module ${shown(login.module)} in sasl.jaas.config is not supported. ${SUPPORTED}`,
    );
  }
  if (login.options.get('tokenauth')?.toLowerCase() === 'true') {
    throw file.failure(`Delegation tokens (tokenauth in sasl.jaas.config) are not supported. ${SUPPORTED}`);
  }
  const option = (name: string): string =>
    file.filled(`The ${name} in sasl.jaas.config`, login.options.get(name) ?? '');
  return { username: option('username'), password: option('password') };
}

function readSasl(file: PropertyFile): Sasl {
  const name = file.get('sasl.mechanism', 'sasl.mechanisms')?.toUpperCase();
  if (name === undefined)
    throw file.failure(`sasl.mechanism is missing, which to Kafka means GSSAPI. ${SUPPORTED}`);
  const mechanism = MECHANISMS.find((known) => known === name);
  if (mechanism === undefined)
    throw file.failure(`The sasl.mechanism ${shown(name)} is not supported. ${SUPPORTED}`);

  const { username, password } = readCredentials(file);
  if (username && password) return { mechanism, username, password };
  const missing = username ? 'password' : 'username';
  throw file.failure(`SASL needs a ${missing}: give ${missing}="…" in sasl.jaas.config, or sasl.${missing}.`);
}

function readTimeout(file: PropertyFile): number | undefined {
  const text = file.get('request.timeout.ms');
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) > 0) return Number(text);
  throw file.failure('request.timeout.ms must be a number of milliseconds, such as 30000.');
}

/** Reads the file that Kafka's tools take as `--command-config`, or librdkafka's. Keys for other purposes are skipped. */
export function readClientProperties(path: string): ClientProperties {
  const file = new PropertyFile(path);
  checkShape(file);
  const protocol = readProtocol(file);
  const settings = {
    bootstrapServers: file
      .get('bootstrap.servers', 'metadata.broker.list')
      ?.split(/[,\s]+/)
      .filter(Boolean),
    sasl: protocol.startsWith('SASL') ? readSasl(file) : undefined,
    tls: protocol.endsWith('SSL') ? readTls(file) : undefined,
    requestTimeoutMs: readTimeout(file),
  };

  const unused = file.unusedKeys.filter((key) => SECURITY_KEY.test(key));
  const inForce = (key: string): boolean =>
    (key.startsWith('ssl.') ? settings.tls : settings.sasl) !== undefined;
  const unusable = unused.find((key) => inForce(key) && UNUSABLE_KEY.test(key));
  if (unusable)
    throw file.failure(`${unusable} is not supported. Remove it if the connection works without it.`);
  const warnings = unused.map((key) =>
    inForce(key)
      ? `${path}: ${key} is not used.`
      : `${path}: ${key} has no effect with security.protocol=${protocol}.`,
  );
  return { settings, warnings };
}
