import { messageOf } from '@/lib/errors';
import type { ConnectionSettings } from './cluster-client';
import { MalformedData } from './protocol/bytes';

/** How far a connection had come. */
export type Stage = 'tcp' | 'tls' | 'greeting' | 'sasl' | 'ready';

export class NoAnswer extends Error {
  constructor(readonly waitedMs: number) {
    super('No answer');
  }
}

const NETWORK_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'its host name does not resolve',
  EAI_AGAIN: 'its host name does not resolve',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
};

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;
const CLIENT_CERTIFICATE_ALERT = /ALERT_(BAD_CERTIFICATE|CERTIFICATE_\w+|UNKNOWN_CA)/;

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

function clientCertificateHint({ tls }: ConnectionSettings): string {
  return tls?.cert
    ? 'it may not trust our client certificate'
    : 'it may require a client certificate (mutual TLS)';
}

function explainTls(error: unknown, settings: ConnectionSettings): string {
  const code = codeOf(error);
  if (UNTRUSTED.test(code))
    return `its TLS certificate is not signed by a CA that we trust (${code}); give its CA`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return `its TLS certificate is for another host (${messageOf(error)})`;
  if (CLIENT_CERTIFICATE_ALERT.test(code))
    return `it ended the TLS handshake: ${clientCertificateHint(settings)}`;
  if (code === 'ECONNRESET' || code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    return 'it did not complete the TLS handshake; that listener may not use TLS';
  }
  return `the TLS handshake failed (${code || messageOf(error)})`;
}

function explainSasl(error: unknown, { sasl, tls }: ConnectionSettings): string {
  const type = error instanceof Error && 'type' in error ? error.type : null;
  if (type === 'UNSUPPORTED_SASL_MECHANISM') return `it does not offer the SASL mechanism ${sasl?.mechanism}`;
  if (type === 'ILLEGAL_SASL_STATE')
    return `that listener does not use SASL; try ${tls ? 'SSL' : 'PLAINTEXT'}`;
  // The broker's own words are left out: they may quote what we sent.
  return `SASL ${sasl?.mechanism} authentication failed; check the user name and password`;
}

/** The end of a sentence that begins "Cannot reach the broker: ". It never holds a secret. */
export function explain(error: unknown, stage: Stage, settings: ConnectionSettings): string {
  if (error instanceof NoAnswer) {
    const waited = `it did not answer within ${error.waitedMs / 1000} s`;
    return stage === 'tls' ? `${waited}; that listener may not use TLS` : waited;
  }
  const code = codeOf(error);
  switch (stage) {
    case 'tcp':
      return NETWORK_ERRORS[code] ?? `the connection failed (${code || messageOf(error)})`;
    case 'tls':
      return explainTls(error, settings);
    case 'greeting':
      if (!settings.tls)
        return 'it did not answer as a Kafka broker does; that listener may need TLS (SSL or SASL_SSL)';
      if (error instanceof MalformedData) return 'it did not answer as a Kafka broker does';
      return `it closed the connection after the TLS handshake: ${clientCertificateHint(settings)}`;
    case 'sasl':
      return explainSasl(error, settings);
    case 'ready':
      if (error instanceof MalformedData) return `its answer cannot be read: ${error.message}`;
      return 'it closed the connection';
  }
}
