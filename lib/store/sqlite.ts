import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import Database from 'better-sqlite3';
import {
  CompiledQuery,
  Kysely,
  SqliteDialect,
  type DatabaseConnection,
  type Driver,
  type QueryResult,
} from 'kysely';
import { StoreFailure } from './failure';
import type { StoreMonitor } from './monitor';
import type { Store } from './store';

const PATIENCE_MS = 10_000;
/** Once a wait has been in vain, each write of a scan must not take as long again. */
const SHORT_PATIENCE_MS = 100;
const RETRY_MS = 20;

const TROUBLES: readonly [RegExp, StoreFailure['trouble']][] = [
  [/^SQLITE_(FULL|IOERR_SHMSIZE)/, 'full'],
  [/^SQLITE_(BUSY|READONLY|IOERR_(WRITE|FSYNC|TRUNCATE))/, 'unwritable'],
  [/^SQLITE_(IOERR|CORRUPT|NOTADB|CANTOPEN)/, 'down'],
];

function codeOf(error: unknown): string {
  return error instanceof Database.SqliteError ? error.code : '';
}

function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_BUSY');
}

/** SQLite's own wait for another process would stop this whole one, so we wait between tries, and let reads by. */
class SqliteFile implements Driver {
  readonly #mutex = new Mutex();
  #waitedInVain = false;
  /** From a connection in a transaction to what ends its turn. */
  readonly #transactions = new Map<DatabaseConnection, () => void>();

  constructor(
    private readonly database: Database.Database,
    private readonly monitor: StoreMonitor | undefined,
  ) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    const connection: DatabaseConnection = {
      executeQuery: async <Row>(query: CompiledQuery) => {
        if (this.#transactions.has(connection)) return this.#reporting(() => this.#run<Row>(query));
        const { result, leave } = await this.#reporting(() => this.#runInTurn<Row>(query));
        leave();
        return result;
      },
      streamQuery() {
        throw new Error('The store does not stream.');
      },
    };
    return connection;
  }

  /** The write lock is taken first, since SQLite cannot wait for it in the middle of a transaction. */
  async beginTransaction(connection: DatabaseConnection): Promise<void> {
    const { leave } = await this.#reporting(() => this.#runInTurn(CompiledQuery.raw('begin immediate')));
    this.#transactions.set(connection, leave);
  }

  async commitTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('commit'));
  }

  /** A full disk has rolled it back already. */
  async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.#transactions.has(connection) && this.database.inTransaction) this.database.exec('rollback');
  }

  async releaseConnection(connection: DatabaseConnection): Promise<void> {
    this.#transactions.get(connection)?.();
    this.#transactions.delete(connection);
  }

  async destroy(): Promise<void> {
    this.database.close();
  }

  #run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const statement = this.database.prepare<unknown[], Row>(sql);
    if (statement.reader) return { rows: statement.all(parameters) };
    const { changes } = statement.run(parameters);
    this.#waitedInVain = false;
    return { rows: [], numAffectedRows: BigInt(changes) };
  }

  async #runInTurn<Row>(query: CompiledQuery): Promise<{ result: QueryResult<Row>; leave: () => void }> {
    const giveUpAt = performance.now() + (this.#waitedInVain ? SHORT_PATIENCE_MS : PATIENCE_MS);
    for (; ; await sleep(RETRY_MS)) {
      const leave = await this.#mutex.acquire();
      try {
        return { result: this.#run(query), leave };
      } catch (error) {
        leave();
        if (isBusy(error) && performance.now() < giveUpAt) continue;
        this.#waitedInVain ||= isBusy(error);
        throw error;
      }
    }
  }

  async #reporting<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      const result = await work();
      this.monitor?.answered();
      return result;
    } catch (error) {
      const [, trouble] = TROUBLES.find(([codes]) => codes.test(codeOf(error))) ?? [];
      if (!trouble) throw error;
      const cause = isBusy(error) ? 'another process has locked it' : (error as Error).message;
      const failure = new StoreFailure(trouble, cause);
      this.monitor?.failed(failure);
      throw failure;
    }
  }
}

function storeOn(database: Database.Database, monitor?: StoreMonitor): Store {
  const createDriver = (): Driver => new SqliteFile(database, monitor);
  return new Kysely({ dialect: Object.assign(new SqliteDialect({ database }), { createDriver }) });
}

export function sqliteStore(file: string, monitor?: StoreMonitor): Store {
  const database = new Database(file, { timeout: PATIENCE_MS });
  database.pragma('journal_mode = WAL');
  // The intent of a reset must be on disk before Kafka is touched, even if the power fails.
  database.pragma('synchronous = FULL');
  database.pragma('busy_timeout = 0');
  // In kB. The driver's 16 MB would fill with history that is seldom read, and that the system caches anyway.
  database.pragma('cache_size = -2000');
  return storeOn(database, monitor);
}

/** Shows the file as it is at one moment, and leaves every byte of it as it was. */
export async function inspectSqlite<Result>(
  file: string,
  look: (store: Store) => Promise<Result>,
): Promise<Result> {
  // On closing, a writer would fold a log into the file, and a reader would leave an empty log behind.
  const database = new Database(file, { fileMustExist: true, readonly: existsSync(`${file}-wal`) });
  try {
    database.pragma('query_only = on');
    database.exec('begin');
    return await look(storeOn(database));
  } finally {
    database.close();
  }
}
