import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { parsePem, readKeyStore, UnusableStore, type KeyStore } from './key-store';
import type { PropertyFile } from './property-file';

/** Where one thing may be given: as PEM text in the file, or in a store. Java's spellings come first. */
export interface Source {
  what: string;
  part: keyof KeyStore;
  inline: string[];
  location: string[];
  password: string;
}

/** The file's keys, or the options of its login module. */
export type Settings = Pick<PropertyFile, 'find' | 'get' | 'locate' | 'failure'>;

const CA: Source = {
  what: 'certificate',
  part: 'certificates',
  inline: ['ssl.truststore.certificates', 'ssl.ca.pem'],
  location: ['ssl.truststore.location', 'ssl.ca.location'],
  password: 'ssl.truststore.password',
};
const CERTIFICATE: Source = {
  what: 'certificate',
  part: 'certificates',
  inline: ['ssl.keystore.certificate.chain', 'ssl.certificate.pem'],
  location: ['ssl.keystore.location', 'ssl.certificate.location'],
  password: 'ssl.keystore.password',
};
const KEY: Source = {
  what: 'private key',
  part: 'keys',
  inline: ['ssl.keystore.key', 'ssl.key.pem'],
  location: ['ssl.keystore.location', 'ssl.key.location'],
  password: 'ssl.keystore.password',
};

/** librdkafka's word for the system's CAs. */
const SYSTEM_CAS = 'probe';

export function readPem(file: Settings, source: Source): string | undefined {
  const [inline, location, password] = [
    file.find(...source.inline),
    file.find(...source.location),
    file.get(source.password),
  ];
  const given = inline ?? location;
  if (given === undefined || given.value === SYSTEM_CAS) return undefined;
  const name = inline ? given.key : `${given.key} (${given.value})`;
  try {
    const keyPassword = source === KEY || source === CERTIFICATE ? file.get('ssl.key.password') : undefined;
    const store = inline
      ? parsePem(given.value)
      : readKeyStore(file.locate(given.value), password, keyPassword);
    const blocks = store[source.part];
    if (blocks.length === 0)
      throw new UnusableStore(`holds no ${source.what}${inline ? ' in PEM form' : ''}.`);
    if (source === KEY && blocks.length > 1)
      throw new UnusableStore('holds several private keys. Keep the one to use.');
    return blocks.join('');
  } catch (error) {
    throw error instanceof UnusableStore ? file.failure(`${name} ${error.message}`) : error;
  }
}

export function readTls(file: PropertyFile): NonNullable<ConnectionSettings['tls']> {
  if (file.get('enable.ssl.certificate.verification')?.toLowerCase() === 'false') {
    throw file.failure(
      "enable.ssl.certificate.verification=false is not supported. Give the brokers' CA in ssl.ca.location.",
    );
  }
  // A store's type is told from its content.
  file.get('ssl.truststore.type', 'ssl.keystore.type');

  const [ca, cert, key] = [CA, CERTIFICATE, KEY].map((source) => readPem(file, source));
  if ((cert === undefined) !== (key === undefined)) {
    const { what, inline, location } = cert === undefined ? CERTIFICATE : KEY;
    throw file.failure(`Mutual TLS needs the client's ${what} too, in ${inline[0]} or ${location[1]}.`);
  }
  const passphrase = key?.includes('ENCRYPTED') ? file.get('ssl.key.password') : undefined;

  const setting = 'ssl.endpoint.identification.algorithm';
  const algorithm = file.has(setting) ? (file.get(setting)?.toLowerCase() ?? 'none') : 'https';
  if (algorithm !== 'https' && algorithm !== 'none')
    throw file.failure(`${setting} must be https, none or empty.`);
  return { ca, cert, key, passphrase, verifyHostname: algorithm === 'https' };
}
