import type { Locate } from '../secret';
import type { Translation } from './address';
import { readTlsFile, verifiesCertificate, type DatabaseTls, type TlsMode } from './tls';
import { BadUrl, words, type UrlOptions } from './url-options';

/** `pg` gives these the meaning that pgJDBC does. */
const SHARED = words('user password options');

/** Without `jdbc:`, a URL is `pg`'s own. Its `sslmode=require` checks the certificate, and pgJDBC's does not. */
const OF_PG = words(`
  host port ssl sslmode sslcert sslkey sslrootcert sslnegotiation uselibpqcompat application_name
  fallback_application_name client_encoding statement_timeout lock_timeout query_timeout
  idle_in_transaction_session_timeout`);

/** They tune the application's driver, and change neither what is read, nor where, nor how safely. */
const HARMLESS = words(`
  ApplicationName adaptiveFetch adaptiveFetchMaximum adaptiveFetchMinimum allowEncodingChanges
  assumeMinServerVersion autosave binaryTransfer binaryTransferDisable binaryTransferEnable cancelSignalTimeout
  cleanupSavepoints connectTimeout convertBooleanToNumeric databaseMetadataCacheFields
  databaseMetadataCacheFieldsMiB defaultRowFetchSize disableColumnSanitiser escapeSyntaxCallMode
  groupStartupParameters hideUnprivilegedObjects hostRecheckSeconds loadBalanceHosts loggerFile loggerLevel
  loginTimeout logServerErrorDetail logUnclosedConnections maxResultBuffer maxSendBufferSize preferQueryMode
  preparedStatementCacheQueries preparedStatementCacheSizeMiB prepareThreshold protocolVersion queryTimeout
  quoteReturningIdentifiers readOnlyMode receiveBufferSize reWriteBatchedInserts sendBufferSize socketTimeout
  sslNegotiation sslResponseTimeout stringtype tcpKeepAlive tcpNoDelay unknownLength
  connect_timeout keepalives keepalives_count keepalives_idle keepalives_interval`);

const MODES: Record<string, TlsMode> = {
  disable: 'off',
  allow: 'prefer',
  prefer: 'prefer',
  require: 'encrypt',
  'verify-ca': 'verify-ca',
  'verify-full': 'verify-full',
};

const FACTORIES = {
  'org.postgresql.ssl.libpqfactory': 'usual',
  'org.postgresql.ssl.nonvalidatingfactory': 'never-verifies',
  'org.postgresql.ssl.defaultjavasslfactory': 'always-verifies',
} as const;

function modeOf(options: UrlOptions): TlsMode | undefined {
  const [named, ssl] = [options.choose('sslmode', MODES), options.flag('ssl')];
  const factory = options.choose('sslfactory', FACTORIES);
  const mode = named ?? (ssl ? (factory === 'never-verifies' ? 'encrypt' : 'verify-full') : undefined);
  const verifies = verifiesCertificate(mode ?? 'prefer');
  if (mode === 'off' || factory !== (verifies ? 'never-verifies' : 'always-verifies')) return mode;
  throw new BadUrl('has an sslfactory that contradicts its sslmode. Say what you mean with sslmode alone.');
}

function tlsOf(options: UrlOptions, locate: Locate): DatabaseTls | undefined {
  // `pg` reads that variable where it is told nothing, and it must not be weakened.
  const mode = modeOf(options) ?? (process.env.PGSSLMODE ? undefined : 'prefer');
  if (mode === undefined) return undefined;
  const [root, cert, key, password] = words('sslrootcert sslcert sslkey sslpassword').map((name) =>
    options.take(name),
  );
  if (mode === 'off') return { mode };
  if (mode === 'verify-ca' && !root)
    throw new BadUrl('has sslmode=verify-ca, which needs the CA in sslrootcert.');
  const certificateIn = (option: string, place: string): string | undefined =>
    readTlsFile({ option, place }, 'cert', locate).cert;
  const own = key ? readTlsFile({ option: 'sslkey', place: key, password }, 'key', locate) : {};
  return {
    mode,
    ca: root && verifiesCertificate(mode) ? certificateIn('sslrootcert', root) : undefined,
    cert: cert ? certificateIn('sslcert', cert) : own.cert,
    key: own.key,
    passphrase: password,
  };
}

/** Takes every option of a PostgreSQL URL, and leaves those that `pg` applies itself in `url`. */
export function translatePostgres(url: URL, options: UrlOptions, jdbc: boolean, locate: Locate): Translation {
  options.passOn(jdbc ? SHARED : [...SHARED, ...OF_PG], url);
  // With one host, only the values that insist on something matter, and none of those can be applied.
  options.choose('targetServerType', { any: 1, preferprimary: 1, prefersecondary: 1, preferslave: 1 });
  options.choose('target_session_attrs', { any: 1, 'prefer-standby': 1 });
  for (const name of words('channelBinding channel_binding gssEncMode gssencmode'))
    options.choose(name, { disable: 1, allow: 1, prefer: 1 });
  const translation = {
    searchPath: options.take('currentSchema'),
    readOnly: options.flag('readOnly'),
    tls: jdbc ? tlsOf(options, locate) : undefined,
  };
  options.refuseAllBut(HARMLESS);
  return translation;
}
