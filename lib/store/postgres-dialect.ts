import {
  CompiledQuery,
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  replaceWithNoncontingentExpression,
  type DatabaseConnection,
  type DataTypeNode,
  type Driver,
  type QueryResult,
} from 'kysely';
import { messageOf } from '@/lib/errors';
import { StoreFailure } from './failure';
import { onUnreadableRow } from './rows';
import type { Store } from './store';

export interface Borrowed {
  query(text: string, values: unknown[]): Promise<{ rows: unknown[]; rowCount: number | null }>;
  release(broken: boolean): void;
}

/** Where a store's connections come from, and who hears how they fared. */
export interface ClientSource {
  connect(): Promise<Borrowed>;
  failed(failure: StoreFailure): void;
  end(): Promise<void>;
}

/** Columns are declared once, in SQLite's terms: whole numbers have 64 bits, and text sorts by its bytes. */
const COLUMN_TYPES: Record<string, string> = { text: 'text collate "C"', integer: 'bigint' };

class Compiler extends PostgresQueryCompiler {
  protected override visitDataType(node: DataTypeNode): void {
    const declares = this.parentNode?.kind === 'ColumnDefinitionNode';
    this.append((declares && COLUMN_TYPES[node.dataType]) || node.dataType);
  }
}

/** A group's id may hold NUL, and PostgreSQL's text cannot. This escape keeps the order of texts. */
function escaped(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.replaceAll('\x01', '\x01\x02').replaceAll('\0', '\x01\x01');
}

export function unescaped(text: string): string {
  if (!text.includes('\x01')) return text;
  return text.replaceAll('\x01\x01', '\0').replaceAll('\x01\x02', '\x01');
}

/** By SQLSTATE: a class, or one code. */
const TROUBLES: readonly [RegExp, StoreFailure['trouble']][] = [
  [/^53100/, 'full'],
  [/^(25006|58)/, 'unwritable'],
  [/^(57014|55P03|53|40)/, 'slow'],
  [/^(08|57|25P03)/, 'down'],
];

/** Null for an error in the statement itself. An error that is not the server's is the connection's. */
function failureOf(error: unknown): StoreFailure | null {
  const { severity, code = '' } = error as { severity?: string; code?: string };
  const trouble = severity ? TROUBLES.find(([codes]) => codes.test(code))?.[1] : 'down';
  return trouble ? new StoreFailure(trouble, messageOf(error) || code) : null;
}

class Connection implements DatabaseConnection {
  #broken: StoreFailure | undefined;
  /** Its session may stay read-only for good, as on the former primary after a failover. */
  #refused = false;

  constructor(
    private readonly client: Borrowed,
    private readonly source: ClientSource,
  ) {}

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#broken) throw this.#broken;
    try {
      const { rows, rowCount } = await this.client.query(sql, parameters.map(escaped));
      return { rows: rows as Row[], numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      const failure = failureOf(error);
      if (failure?.trouble === 'down') this.#broken = failure;
      this.#refused ||= failure?.trouble === 'unwritable';
      if (failure) this.source.failed(failure);
      throw failure ?? error;
    }
  }

  streamQuery(): never {
    throw new Error('The store does not stream.');
  }

  release(): void {
    this.client.release(this.#broken !== undefined || this.#refused);
  }
}

function driverOn(source: ClientSource): Driver {
  const run = async (connection: DatabaseConnection, statement: string): Promise<void> =>
    void (await connection.executeQuery(CompiledQuery.raw(statement)));
  return {
    async init() {},
    acquireConnection: async () => new Connection(await source.connect(), source),
    beginTransaction: (connection) => run(connection, 'begin isolation level read committed'),
    commitTransaction: (connection) => run(connection, 'commit'),
    // It fails only on a broken connection, whose end rolls back. The first error is the one to tell.
    rollbackTransaction: (connection) => run(connection, 'rollback').catch(() => undefined),
    releaseConnection: async (connection) => (connection as Connection).release(),
    destroy: () => source.end(),
  };
}

export function storeOn(source: ClientSource): Store {
  const store: Store = new Kysely({
    dialect: {
      createDriver: () => driverOn(source),
      createQueryCompiler: () => new Compiler(),
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
    plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
  });
  onUnreadableRow(store, (failure) => source.failed(failure));
  return store;
}

export function isPostgres(store: Kysely<unknown> | Store): boolean {
  return store.getExecutor().adapter instanceof PostgresAdapter;
}
