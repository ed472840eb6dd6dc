import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { ProvidedFile, shown } from './file';
import { readSasl } from './sasl';
import { readTls } from './tls';
import type { PropertyFile } from './property-file';

export interface ClientProperties {
  settings: Partial<ConnectionSettings>;
  /** Security settings that have no effect here. */
  warnings: string[];
}

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'];

/** Only keys of this shape are repeated in messages: a stray line may be a password. */
const SECURITY_KEY = /^(?:ssl|sasl|security)(?:\.[a-z0-9_]+)+$/;
/** Going on without these would connect in another way than the file asks for. */
const UNUSABLE_KEY = /\.class$|^ssl\.(?:crl|engine)\./;
const WRAPPED_KEY = /^[\w.-]*?(bootstrap[._-]?servers|security[._-]protocol|sasl[._-]jaas[._-]config)$/;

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
  const stray = file.keys.some((key) =>
    /^(?:username|password|clientid|clientsecret|[\w.]*loginmodule)$/.test(key),
  );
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

function readTimeout(file: PropertyFile): number | undefined {
  const text = file.get('request.timeout.ms');
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) > 0) return Number(text);
  throw file.failure('request.timeout.ms must be a number of milliseconds, such as 30000.');
}

/** Reads the file that Kafka's tools take as `--command-config`, or librdkafka's. Keys for other purposes are skipped. */
export function readClientProperties(path: string): ClientProperties {
  const file = new ProvidedFile(path);
  checkShape(file);
  const protocol = readProtocol(file);
  const login = protocol.startsWith('SASL') ? readSasl(file) : undefined;
  const settings = {
    bootstrapServers: file
      .get('bootstrap.servers', 'metadata.broker.list')
      ?.split(/[,\s]+/)
      .filter(Boolean),
    sasl: login?.sasl,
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
  for (const option of login?.unusedOptions ?? [])
    warnings.push(`${path}: ${option} in sasl.jaas.config is not used.`);
  return { settings, warnings };
}
