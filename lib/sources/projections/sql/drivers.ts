import { connect, type Socket } from 'node:net';
import type { DatabaseAddress } from '@/lib/config/database-address/address';
import { verifiesCertificate, type DatabaseTls } from '@/lib/config/database-address/tls';
import { messageOf } from '@/lib/errors';

/** Whole numbers come as text or as bigint, so that none loses digits. */
export type Row = Record<string, unknown>;

export interface Result {
  rows: Row[];
  /** The rows that a write matched. */
  changed: number;
}

export interface Connection {
  ready(): Promise<void>;
  run(sql: string, parameters: string[]): Promise<Result>;
  /** Does not wait. The server rolls back a transaction that is still open. */
  close(): void;
}

type Open = (address: DatabaseAddress, timeoutMs: number) => Connection;

/** How long a goodbye may take before the socket is dropped. */
const GOODBYE_MS = 1000;

/** A connection's errors also reach the query that is under way. */
const ignore = (): void => undefined;

/** The server has no TLS, or PostgreSQL has no rule that lets this user in with it. */
export function declinesTls(error: unknown): boolean {
  const { code } = error as { code?: string };
  return (
    code === 'HANDSHAKE_NO_SSL_SUPPORT' || code === '28000' || /does not support SSL/.test(messageOf(error))
  );
}

function tlsOptionsOf({
  mode,
  ...files
}: DatabaseTls): Omit<DatabaseTls, 'mode'> & { rejectUnauthorized: boolean } {
  return { ...files, rejectUnauthorized: verifiesCertificate(mode) };
}

async function postgres(): Promise<Open> {
  const { default: pg } = await import('pg');
  return ({ url: connectionString, tls, searchPath, readOnly }, timeoutMs) => {
    const anyHost = tls?.mode === 'verify-ca' && { checkServerIdentity: () => undefined };
    const ssl = tls && tls.mode !== 'off' && { ...tlsOptionsOf(tls), ...anyHost };
    const client = new pg.Client({ connectionString, ssl, application_name: 'offsetscope' });
    client.on('error', ignore);
    return {
      async ready() {
        await client.connect();
        // Local to one transaction, since a pooler may hand the session on to the application.
        await client.query(
          `begin${readOnly ? ' read only' : ''}; set local statement_timeout = ${timeoutMs}; set local idle_in_transaction_session_timeout = ${timeoutMs}`,
        );
        if (searchPath !== undefined)
          await client.query("select set_config('search_path', $1, true)", [searchPath]);
      },
      async run(sql, parameters) {
        const { rows, rowCount } = await client.query<Row>(sql, parameters);
        return { rows, changed: rowCount ?? 0 };
      },
      close() {
        client.end().catch(ignore);
        setTimeout(() => client.connection.stream.destroy(), GOODBYE_MS).unref();
      },
    };
  };
}

async function mysql(): Promise<Open> {
  const { default: driver } = await import('mysql2');
  return ({ url: uri, tls }, timeoutMs) => {
    const ssl = tls &&
      tls.mode !== 'off' && { ...tlsOptionsOf(tls), verifyIdentity: tls.mode === 'verify-full' };
    let socket: Socket | undefined;
    const connection = driver
      .createConnection({
        uri,
        ...(ssl && { ssl }),
        supportBigNumbers: true,
        bigNumberStrings: true,
        // The driver's own destroy() only half closes, which a silent server never completes.
        stream({
          config: { host, port, socketPath },
        }: {
          config: { host: string; port: number; socketPath?: string };
        }) {
          socket = socketPath ? connect(socketPath) : connect(port, host);
          // For an IP address the driver names no host, and Node would check the certificate against `localhost`.
          return Object.assign(socket, { _host: host });
        },
      })
      .on('error', ignore);
    const client = connection.promise();
    const run: Connection['run'] = async (sql, parameters) => {
      const [answer] = await (parameters.length > 0 ? client.execute(sql, parameters) : client.query(sql));
      return Array.isArray(answer)
        ? { rows: answer as Row[], changed: 0 }
        : { rows: [], changed: answer.affectedRows };
    };
    return {
      run,
      async ready() {
        const { rows } = await run('select version() as version', []);
        const limit = /mariadb/i.test(String(rows[0]?.version))
          ? `max_statement_time = ${timeoutMs / 1000}`
          : `max_execution_time = ${timeoutMs}`;
        const seconds = Math.ceil(timeoutMs / 1000);
        await run(
          `set session ${limit}, innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}`,
          [],
        );
      },
      close() {
        client.end().catch(ignore);
        setTimeout(() => socket?.destroy(), GOODBYE_MS).unref();
      },
    };
  };
}

async function sqlite(): Promise<Open> {
  const { default: Database } = await import('better-sqlite3');
  return ({ url: file }, timeout) => {
    const database = new Database(file, { fileMustExist: true, timeout }).defaultSafeIntegers();
    return {
      ready: async () => undefined,
      async run(sql, parameters) {
        const statement = database.prepare<string[], Row>(sql);
        return statement.reader
          ? { rows: statement.all(...parameters), changed: 0 }
          : { rows: [], changed: statement.run(...parameters).changes };
      },
      close: () => void database.close(),
    };
  };
}

/** Loaded on first use, so that a command which needs no database does not pay for its driver. */
export function loadDriver(dialect: DatabaseAddress['dialect']): Promise<Open> {
  return { postgres, mysql, sqlite }[dialect]();
}
