import Database from 'better-sqlite3';
import {
  CompiledQuery,
  SqliteAdapter,
  SqliteDialect,
  SqliteDriver,
  type DatabaseConnection,
  type Dialect,
} from 'kysely';

const BUSY_TIMEOUT_MS = 10_000;

/** The server and the command share a file, and SQLite waits for a lock only if it is asked for first. */
class WriteLockingDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

/** SQLite can roll back a schema change, so a migration is all or nothing, and runs in one process. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

export function sqliteDialect(file: string): Dialect {
  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  database.pragma('journal_mode = WAL');
  // The intent of a reset must be on disk before Kafka is touched, even if the power fails.
  database.pragma('synchronous = FULL');
  return Object.assign(new SqliteDialect({ database }), {
    createDriver: () => new WriteLockingDriver({ database }),
    createAdapter: () => new TransactionalAdapter(),
  });
}
