import { createPrivateKey, X509Certificate } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { LIMITS } from '@/lib/limits';
import { readAtMost } from '@/lib/text-file';
import { parsePem, readKeyStore, UnusableStore, type KeyStore } from '../client-properties/key-store';
import type { Locate } from '../secret';
import { BadUrl } from './url-options';

/** From the weakest. `prefer` and `encrypt` check no certificate, and `verify-ca` no host name. */
export const TLS_MODES = ['off', 'prefer', 'encrypt', 'verify-ca', 'verify-full'] as const;
export type TlsMode = (typeof TLS_MODES)[number];

/** Certificates and keys are PEM. */
export interface DatabaseTls {
  mode: TlsMode;
  ca?: string;
  cert?: string;
  key?: string;
  passphrase?: string;
  minVersion?: 'TLSv1.3';
}

export function verifiesCertificate(mode: TlsMode): boolean {
  return mode === 'verify-ca' || mode === 'verify-full';
}

function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function readDer(path: string, passphrase: string | undefined): KeyStore | undefined {
  const bytes = attempt(() => readAtMost(path, LIMITS.requestBytes));
  if (!bytes) return undefined;
  const pem =
    attempt(() => new X509Certificate(bytes).toString()) ??
    attempt(() =>
      createPrivateKey({ key: bytes, format: 'der', type: 'pkcs8', passphrase }).export({
        format: 'pem',
        type: 'pkcs8',
      }),
    );
  return pem === undefined ? undefined : parsePem(String(pem));
}

export interface TlsFile {
  option: string;
  /** A path, a `file:` URL, or PEM itself. */
  place: string;
  password?: string;
  keyPassword?: string;
}

function readStore({ option, place, password, keyPassword }: TlsFile, locate: Locate): KeyStore {
  if (place.includes('-----BEGIN ')) return parsePem(place);
  if (/^(classpath|https?|jar):/.test(place))
    throw new BadUrl(`has a ${option} that only Java can find. Give the path of a file.`);
  const asUrl = place.startsWith('file:/') ? attempt(() => fileURLToPath(place)) : undefined;
  const path = locate(asUrl ?? place.replace(/^file:/, ''));
  try {
    return readKeyStore(path, password, keyPassword);
  } catch (error) {
    if (!(error instanceof UnusableStore)) throw error;
    const der = readDer(path, password);
    if (der) return der;
    throw new BadUrl(`has a ${option} that ${error.message}`);
  }
}

/** Reads PEM, DER, PKCS12 and JKS, and fails unless the file has the part that is `needed`. */
export function readTlsFile(
  file: TlsFile,
  needed: 'cert' | 'key',
  locate: Locate,
): { cert?: string; key?: string } {
  const { certificates, keys } = readStore(file, locate);
  const parts = { cert: certificates.join('') || undefined, key: keys[0] };
  if (parts[needed] !== undefined) return parts;
  throw new BadUrl(`has a ${file.option} that holds no ${needed === 'key' ? 'private key' : 'certificate'}.`);
}
