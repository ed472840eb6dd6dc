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
import type { StoreMonitor } from './trouble';
import { onUnreadableRow } from './rows';
import type { Store } from './store';

export const PATIENCE_MS = 10_000;
/** Once a wait has been in vain, each write of a scan must not take as long again. */
const SHORT_PATIENCE_MS = 100;
const RETRY_MS = 20;

const TROUBLES: readonly [RegExp, StoreFailure['trouble']][] = [
  [/^SQLITE_(FULL|IOERR_SHMSIZE)/, 'full'],
  [/^SQLITE_(BUSY|READONLY|IOERR_(WRITE|FSYNC|TRUNCATE))/, 'unwritable'],
  [/^SQLITE_(IOERR|CANTOPEN)/, 'down'],
];

function codeOf(error: unknown): string {
  return error instanceof Database.SqliteError ? error.code : '';
}

export function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_BUSY');
}

export function isSchemaError(error: unknown): boolean {
  const missing = /^(no such (table|column)|table \S+ has no column)/;
  return codeOf(error) === 'SQLITE_ERROR' && missing.test((error as Error).message);
}

class WrongValue extends Error {}

/** A damaged page can also claim a value of any size, or a format from the future. */
export function isDamageError(error: unknown): error is Error {
  const code = codeOf(error);
  if (code === 'SQLITE_ERROR' && (error as Error).message === 'unsupported file format') return true;
  return /^SQLITE_(CORRUPT|NOTADB|TOOBIG)/.test(code) || isSchemaError(error) || error instanceof WrongValue;
}

/** SQLite lets any column hold anything, and has no checksums. */
export function fitsColumn(value: unknown, type: string | null | undefined): boolean {
  if (value === null || !type) return true;
  if (/int/i.test(type)) return typeof value === 'number';
  return /text|char/i.test(type) ? typeof value === 'string' : true;
}

/** A connection, with whatever looks after its file. A database in memory needs only the connection. */
export interface Keeper {
  readonly database: Database.Database;
  /** Throws if a write would not reach the store's file. */
  guardWrite?(): void;
  noteDamage?(error: Error): void;
  /** Why damage has not been repaired. */
  readonly obstacle?: string | null;
  /** Called between transactions, and never throws. True when it has rebuilt the file. */
  tend?(): Promise<boolean>;
  close?(): Promise<void>;
}

function requireFittingRows(
  statement: Database.Statement<unknown[], unknown>,
  rows: readonly unknown[],
): void {
  for (const { name, type, table } of rows.length > 0 ? statement.columns() : []) {
    const values = rows as Record<string, unknown>[];
    // A column's values are nearly all of one kind, so each kind is looked up once.
    let fitting = '';
    for (const { [name]: value } of values) {
      if (value === null || typeof value === fitting) continue;
      if (!fitsColumn(value, type)) throw new WrongValue(`a row of ${table} holds a wrong value`);
      fitting = typeof value;
    }
  }
}

export function damageFailure(cause: string, obstacle: Keeper['obstacle']): StoreFailure {
  return new StoreFailure('damaged', obstacle ? `${cause}. ${obstacle}` : cause);
}

/** Null for an error in the statement itself. */
function failureOf(error: unknown, obstacle: Keeper['obstacle']): StoreFailure | null {
  if (error instanceof StoreFailure) return error;
  if (isDamageError(error)) return damageFailure(error.message, obstacle);
  const [, trouble] = TROUBLES.find(([codes]) => codes.test(codeOf(error))) ?? [];
  if (!trouble) return null;
  return new StoreFailure(
    trouble,
    isBusy(error) ? 'another process has locked it' : (error as Error).message,
  );
}

/** SQLite's own wait for another process would stop this whole one, so we wait between tries, and let reads by. */
class SqliteDriver implements Driver {
  readonly #mutex = new Mutex();
  #waitedInVain = false;
  /** From a connection in a transaction to what ends its turn. */
  readonly #transactions = new Map<DatabaseConnection, () => void>();

  constructor(
    private readonly keeper: Keeper,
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
    await this.#reporting(() => this.keeper.guardWrite?.());
    await connection.executeQuery(CompiledQuery.raw('commit'));
  }

  /** A full disk has rolled it back already. */
  async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    const { database } = this.keeper;
    if (this.#transactions.has(connection) && database.inTransaction) database.exec('rollback');
  }

  async releaseConnection(connection: DatabaseConnection): Promise<void> {
    this.#transactions.get(connection)?.();
    this.#transactions.delete(connection);
  }

  async destroy(): Promise<void> {
    await (this.keeper.close?.() ?? this.keeper.database.close());
  }

  #run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const { keeper } = this;
    try {
      const statement = keeper.database.prepare<unknown[], Row>(sql);
      if (!statement.readonly) keeper.guardWrite?.();
      if (statement.reader) {
        const rows = statement.all(parameters);
        if (keeper.noteDamage) requireFittingRows(statement, rows);
        return { rows };
      }
      const { changes } = statement.run(parameters);
      this.#waitedInVain = false;
      return { rows: [], numAffectedRows: BigInt(changes) };
    } catch (error) {
      if (isDamageError(error)) keeper.noteDamage?.(error);
      throw error;
    }
  }

  async #runInTurn<Row>(query: CompiledQuery): Promise<{ result: QueryResult<Row>; leave: () => void }> {
    const giveUpAt = performance.now() + (this.#waitedInVain ? SHORT_PATIENCE_MS : PATIENCE_MS);
    for (; ; await sleep(RETRY_MS)) {
      const leave = await this.#mutex.acquire();
      try {
        // Damage that a transaction met is repaired here, after it.
        await this.keeper.tend?.();
        return { result: this.#run(query), leave };
      } catch (error) {
        const rebuilt = await this.keeper.tend?.();
        leave();
        if (rebuilt || (isBusy(error) && performance.now() < giveUpAt)) continue;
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
      const failure = failureOf(error, this.keeper.obstacle);
      if (failure) this.monitor?.failed(failure);
      throw failure ?? error;
    }
  }
}

export function storeOn(keeper: Keeper, monitor?: StoreMonitor): Store {
  const createDriver = (): Driver => new SqliteDriver(keeper, monitor);
  const dialect = Object.assign(new SqliteDialect({ database: keeper.database }), { createDriver });
  const store: Store = new Kysely({ dialect });
  onUnreadableRow(store, (failure) => monitor?.failed(failure));
  return store;
}

export function configure(database: Database.Database): void {
  database.pragma('journal_mode = WAL');
  // The intent of a reset must be on disk before Kafka is touched, even if the power fails.
  database.pragma('synchronous = FULL');
  database.pragma('busy_timeout = 0');
  // In kB. The driver's 16 MB would fill with history that is seldom read, and that the system caches anyway.
  database.pragma('cache_size = -2000');
}

/** With nothing to look after its file. */
export function sqliteStore(file: string, monitor?: StoreMonitor): Store {
  const database = new Database(file, { timeout: PATIENCE_MS });
  configure(database);
  return storeOn({ database }, monitor);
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
    return await look(storeOn({ database }));
  } finally {
    database.close();
  }
}
