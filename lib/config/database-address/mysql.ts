import type { Locate } from '../secret';
import type { Translation } from './address';
import { readTlsFile, TLS_MODES, verifiesCertificate, type DatabaseTls, type TlsMode } from './tls';
import { BadUrl, words, type UrlOptions } from './url-options';

/** `mysql2` applies these itself. */
const OF_MYSQL2 = words(`
  ssl socketPath charset charsetNumber compress dateStrings decimalNumbers enableCleartextPlugin insecureAuth
  password2 password3 serverPublicKey`);

/** Of Connector/J, MariaDB's driver and `mysql2`. They change neither what is read, nor where, nor how safely. */
const HARMLESS = words(`
  allowLoadLocalInfile allowLocalInfile allowMultiQueries allowUrlInLocalInfile alwaysSendSetIsolation autocommit
  autoReconnect autoReconnectForPools cacheCallableStmts cachePrepStmts cacheResultSetMetadata
  cacheServerConfiguration callableStmtCacheSize characterEncoding characterSetResults connectionAttributes
  connectionCollation connectionTimeZone connectTimeout createDatabaseIfNotExist databaseTerm defaultFetchSize
  disablePipeline dumpQueriesOnException elideSetAutoCommits failOverReadOnly forceConnectionTimeZoneToSession
  initialTimeout interactiveClient jdbcCompliantTruncation logger logSlowQueries maintainTimeStats
  maxAllowedPacket maxIdleTime maxPoolSize maxQuerySizeToLog maxReconnects minPoolSize nullCatalogMeansCurrent
  nullDatabaseMeansCurrent permitMysqlScheme pool poolName prepStmtCacheSize prepStmtCacheSqlLimit
  preserveInstants profileSQL rewriteBatchedStatements sendFractionalSeconds serverTimezone
  slowQueryThresholdMillis socketTimeout tcpAbortiveClose tcpKeepAlive tcpKeepCount tcpKeepIdle tcpKeepInterval
  tcpNoDelay tcpRcvBuf tcpSndBuf timezone tinyInt1isBit transformedBitIsBoolean useAffectedRows useBulkStmts
  useBulkStmtsForInserts useCatalogTerm useCompression useCursorFetch useInformationSchema
  useJDBCCompliantTimezoneShift useLegacyDatetimeCode useLocalSessionState useLocalTransactionState
  useMysqlMetadata useOldAliasMetadataBehavior useReadAheadInput useServerPrepStmts useUnicode yearIsDateType
  zeroDateTimeBehavior
  clientCertificateKeyStoreType keyStoreType trustCertificateKeyStoreType trustStoreType
  bigNumberStrings connectionLimit enableKeepAlive idleTimeout keepAliveInitialDelay maxIdle
  maxPreparedStatements multipleStatements queueLimit supportBigNumbers trace waitForConnections`);

/** Connector/J's values, then MariaDB's. */
const MODES: Record<string, TlsMode> = {
  disabled: 'off',
  preferred: 'prefer',
  required: 'encrypt',
  verify_ca: 'verify-ca',
  verify_identity: 'verify-full',
  disable: 'off',
  trust: 'encrypt',
  'verify-ca': 'verify-ca',
  'verify-full': 'verify-full',
  verify_full: 'verify-full',
  false: 'off',
  true: 'verify-full',
  0: 'off',
  1: 'verify-full',
};

/** The options from before `sslMode`. `useSSL=true` verifies in MariaDB's driver, and only prefers TLS in Connector/J. */
function legacyModeOf(options: UrlOptions, mariadb: boolean): TlsMode | undefined {
  const [use, requires, verifies, trusts, anyHost] = words(
    'useSSL requireSSL verifyServerCertificate trustServerCertificate disableSslHostnameVerification',
  ).map((name) => options.flag(name));
  if (use === false) return 'off';
  if (use && mariadb) return trusts ? 'encrypt' : anyHost ? 'verify-ca' : 'verify-full';
  if (verifies) return 'verify-ca';
  if (requires) return 'encrypt';
  return use ? 'prefer' : undefined;
}

function minVersionOf(options: UrlOptions): DatabaseTls['minVersion'] {
  const versions = options
    .take('tlsVersions', 'enabledTLSProtocols', 'enabledSslProtocolSuites')
    ?.split(/[,;\s]+/);
  if (!versions || versions.includes('TLSv1.2')) return undefined;
  if (versions.includes('TLSv1.3')) return 'TLSv1.3';
  throw new BadUrl('allows neither TLSv1.2 nor TLSv1.3.');
}

function tlsOf(mode: TlsMode, options: UrlOptions, locate: Locate): DatabaseTls {
  const trusted = options.take('trustCertificateKeyStoreUrl', 'trustStore');
  const trustPassword = options.take('trustCertificateKeyStorePassword', 'trustStorePassword');
  const serverCert = options.take('serverSslCert');
  const keyStore = options.take('clientCertificateKeyStoreUrl', 'keyStore');
  const password = options.take('clientCertificateKeyStorePassword', 'keyStorePassword');
  const keyPassword = options.take('keyPassword');
  const trustsSystem = options.flag('fallbackToSystemTrustStore') ?? true;
  options.flag('fallbackToSystemKeyStore');
  const minVersion = minVersionOf(options);
  if (mode === 'off') return { mode };

  const place = verifiesCertificate(mode) ? (trusted ?? serverCert) : undefined;
  if (verifiesCertificate(mode) && !place && !trustsSystem)
    throw new BadUrl('has fallbackToSystemTrustStore=false, and names no trust store.');
  const option = trusted ? 'trust store' : 'serverSslCert';
  const ca = place ? readTlsFile({ option, place, password: trustPassword }, 'cert', locate).cert : undefined;
  const own =
    keyStore && readTlsFile({ option: 'key store', place: keyStore, password, keyPassword }, 'key', locate);
  return { mode, ca, ...own, passphrase: keyPassword ?? password, minVersion };
}

/** Takes every option of a MySQL or MariaDB URL, and leaves those that `mysql2` applies itself in `url`. */
export function translateMysql(url: URL, options: UrlOptions, jdbc: boolean, locate: Locate): Translation {
  const mariadb = url.protocol === 'mariadb:';
  options.passOn(OF_MYSQL2, url);
  // `mysql2` ignores these in a query.
  const [user, password] = [options.take('user'), options.take('password', 'password1')];
  if (user !== undefined) url.username = encodeURIComponent(user);
  if (password !== undefined) url.password = encodeURIComponent(password);
  const [socket, retrievesKey] = [options.take('localSocket'), options.flag('allowPublicKeyRetrieval')];
  if (socket !== undefined) url.searchParams.set('socketPath', socket);
  if (retrievesKey !== undefined) url.searchParams.set('allowPublicKeyRetrieval', String(retrievesKey));

  // The two drivers disagree on whether the old options or the new one wins, so the stricter does.
  const given = [options.choose('sslMode', MODES), legacyModeOf(options, mariadb)];
  const named = TLS_MODES.findLast((mode) => given.includes(mode));
  const hasOwnTls = url.searchParams.has('ssl');
  if (named && hasOwnTls) throw new BadUrl("has both mysql2's ssl and a JDBC option for TLS. Keep one.");
  const mode = named ?? (jdbc && !hasOwnTls ? (mariadb ? 'off' : 'prefer') : undefined);
  const tls = mode && tlsOf(mode, options, locate);
  options.refuseAllBut(HARMLESS);
  return { tls };
}
