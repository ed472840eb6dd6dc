import { sql, type RawBuilder } from 'kysely';
import { groupBy } from '@/lib/collections';
import { listed } from '@/lib/text/words';
import { databaseFailure, type Session } from './session';

/** A table as the database spells it. Akka's older schemas are in upper case. */
export class Table {
  constructor(
    readonly name: string,
    private readonly schema: string | undefined,
    private readonly columns: readonly string[],
  ) {}

  get id(): RawBuilder<unknown> {
    return this.schema === undefined ? sql.id(this.name) : sql.id(this.schema, this.name);
  }

  has(column: string): boolean {
    return this.columns.some((name) => name.toLowerCase() === column);
  }

  column(column: string): RawBuilder<unknown> {
    const name = this.columns.find((name) => name.toLowerCase() === column);
    if (name !== undefined) return sql.id(name);
    throw databaseFailure('unsupported', `The table ${this.name} has no column ${column}.`);
  }
}

/** One table that is looked for: by the configured name, or else by the names that the libraries give it. */
export interface Wanted {
  setting: string;
  configured: string | undefined;
  usual: readonly string[];
}

function columnsQuery({ dialect, schema }: Session, names: readonly string[]): RawBuilder<unknown> {
  const lowered = sql.join(names.map((name) => sql`lower(${name})`));
  if (dialect === 'sqlite') {
    return sql`select t.name as t, c.name as c from sqlite_master t, pragma_table_info(t.name) c
      where lower(t.name) in (${lowered})`;
  }
  // In PostgreSQL a bare name means the first table of that name on the search path.
  const onSearchPath = sql`(select nspname from pg_namespace join pg_class on relnamespace = pg_namespace.oid
    where pg_class.oid = to_regclass(quote_ident(table_name)))`;
  const current = dialect === 'mysql' ? sql`database()` : onSearchPath;
  return sql`select table_name as t, column_name as c from information_schema.columns
    where table_schema = ${schema ?? current} and lower(table_name) in (${lowered})`;
}

/** A table for each that is wanted, or null where there is none that this user can see. */
export async function findTables(session: Session, wanted: readonly Wanted[]): Promise<(Table | null)[]> {
  const namesOf = ({ configured, usual }: Wanted): readonly string[] => (configured ? [configured] : usual);
  const { rows } = await session.run(columnsQuery(session, wanted.flatMap(namesOf)));
  const tables = [...groupBy(rows, ({ t }) => String(t))].map(
    ([name, columns]) =>
      new Table(
        name,
        session.schema,
        columns.map(({ c }) => String(c)),
      ),
  );
  return wanted.map((each) => {
    const { setting, configured } = each;
    const alike = tables.filter((table) =>
      namesOf(each).some((name) => name.toLowerCase() === table.name.toLowerCase()),
    );
    const exact = alike.find(({ name }) => name === configured);
    if (!exact && alike.length > 1) {
      const names = listed(alike.map(({ name }) => name).sort());
      throw databaseFailure('unsupported', `The database has ${names}. Name the one in use as ${setting}.`);
    }
    if (configured && alike.length === 0) {
      throw databaseFailure(
        'not-found',
        `The table ${configured} does not exist, or this user may not read it.`,
      );
    }
    return exact ?? alike[0] ?? null;
  });
}
