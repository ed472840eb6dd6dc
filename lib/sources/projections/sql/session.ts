import {
  DummyDriver,
  Kysely,
  MysqlAdapter,
  MysqlQueryCompiler,
  PostgresAdapter,
  PostgresQueryCompiler,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type RawBuilder,
} from 'kysely';
import type { DatabaseAddress } from '@/lib/config/database-address/address';
import { Failure, messageOf } from '@/lib/errors';
import type { Problem } from '@/lib/model/snapshot';
import { formatDuration } from '@/lib/text/time';
import { declinesTls, loadDriver, type Result } from './drivers';

/** One connection, for one piece of work. Every method throws an `unreachable` Failure or succeeds. */
export interface Session extends Pick<DatabaseAddress, 'dialect' | 'schema'> {
  run(query: RawBuilder<unknown>): Promise<Result>;
}

const GRAMMARS = {
  postgres: [PostgresAdapter, PostgresQueryCompiler],
  mysql: [MysqlAdapter, MysqlQueryCompiler],
  sqlite: [SqliteAdapter, SqliteQueryCompiler],
} as const;

/** Kysely only quotes identifiers and numbers the parameters: its own drivers cannot drop a silent connection. */
function compilerFor(dialect: DatabaseAddress['dialect']): Kysely<unknown> {
  const [Adapter, Compiler] = GRAMMARS[dialect];
  return new Kysely({
    dialect: {
      createAdapter: () => new Adapter(),
      createQueryCompiler: () => new Compiler(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (database) => new SqliteIntrospector(database),
    },
  });
}

export function databaseFailure(code: Problem['code'], message: string): Failure {
  return new Failure('unreachable', code, message);
}

/** Anything but a Failure is a bug of ours, and is thrown on. */
export function problemOf(error: unknown): Problem {
  if (!(error instanceof Failure)) throw error;
  return { code: error.code as Problem['code'], message: error.message };
}

/** SQLSTATE classes and codes, which PostgreSQL and MySQL share in part. */
const NOT_AUTHORISED = /^(28|42501|ER_\w*ACCESS_DENIED)/;

function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const denied = cause instanceof Error && 'code' in cause && NOT_AUTHORISED.test(String(cause.code));
  const message = `The database failed: ${messageOf(cause).replace(/\.$/, '')}.`;
  return databaseFailure(denied ? 'not-authorised' : 'unreachable', message);
}

/**
 * Connects, works and disconnects within `timeoutMs`. After that every query fails at once. The server has
 * the same limit, so that it does not go on with a query that nobody waits for.
 */
export async function inSession<Value>(
  address: DatabaseAddress,
  timeoutMs: number,
  work: (session: Session) => Promise<Value>,
): Promise<Value> {
  const { dialect, schema } = address;
  const compiler = compilerFor(dialect);
  const open = await loadDriver(dialect);
  const late = databaseFailure('timed-out', `The database took longer than ${formatDuration(timeoutMs)}.`);
  const endsAt = performance.now() + timeoutMs;

  async function inTime<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    const leftMs = endsAt - performance.now();
    if (leftMs <= 0) throw late;
    let timer: NodeJS.Timeout | undefined;
    try {
      return await Promise.race([
        ask(),
        new Promise<never>((_, reject) => (timer = setTimeout(reject, leftMs, late))),
      ]);
    } catch (error) {
      throw performance.now() >= endsAt ? late : failureOf(error);
    } finally {
      clearTimeout(timer);
    }
  }

  let connection = await inTime(async () => open(address, timeoutMs));
  try {
    const declined = await inTime(() =>
      connection.ready().then(
        () => false,
        (error: unknown) => (address.tls?.mode === 'prefer' && declinesTls(error)) || Promise.reject(error),
      ),
    );
    if (declined) {
      connection.close();
      connection = await inTime(async () => open({ ...address, tls: { mode: 'off' } }, timeoutMs));
      await inTime(() => connection.ready());
    }
    return await work({
      dialect,
      schema,
      run(query) {
        const { sql, parameters } = query.compile(compiler);
        return inTime(() => connection.run(sql, parameters.map(String)));
      },
    });
  } finally {
    connection.close();
  }
}
