import type Database from 'better-sqlite3';
import { pace } from '@/lib/pace';
import { fitsColumn, isDamageError } from '../sqlite';
import { markLostHistory, type Hole } from './lost-history';
import { columnsOf, dataTablesOf, emptyStore, hasValidJson, migrationsOf } from './schema';
import { quoted, unlessDamaged } from './schema';

/** Far above any rowid of ours. */
const LAST_ROWID = 2 ** 40;
/** Past a damaged page, steps grow with the distance, so that even a table with no readable page ends soon. */
const SINGLE_STEPS = 200;

export interface TableLoss {
  table: string;
  kept: number;
  /** Null where the damage hides how many rows there were. */
  had: number | null;
  holes: Hole[];
}

type Row = [rowid: number, hasValidJson: number, ...values: unknown[]];

/** Copies the rows that can be read, in the order of their rowids, and steps over damaged pages. */
class TableCopy {
  kept = 0;
  readonly holes: Hole[] = [];
  readonly #forward: Database.Statement<[number, number], Row>;
  readonly #backward: Database.Statement<[number, number], Row>;
  readonly #insert: Database.Statement<unknown[]>;
  readonly #types: string[];

  constructor(source: Database.Database, target: Database.Database, table: string) {
    const present = new Set(columnsOf(source, table).map(({ name }) => name));
    const columns = columnsOf(target, table).filter(({ name }) => present.has(name));
    const names = columns.map(({ name }) => `, ${quoted(name)}`).join('');
    const select = `select rowid, ${hasValidJson(table, columns)} ${names} from ${quoted(table)}
      where rowid > ? and rowid <= ? order by rowid`;
    this.#forward = source.prepare<[number, number], Row>(select).raw();
    this.#backward = source.prepare<[number, number], Row>(`${select} desc`).raw();
    this.#insert = target.prepare(
      `insert or ignore into ${quoted(table)} (rowid ${names}) values (?${', ?'.repeat(columns.length)})`,
    );
    this.#types = columns.map(({ type }) => type);
  }

  async run(): Promise<void> {
    for (let after = 0; after < LAST_ROWID;) {
      const { last = after, whole } = await this.#copy(this.#forward, after, LAST_ROWID);
      if (whole) return;
      const stuckAt = Math.max(last, after);
      after = await this.#nextReadableAfter(stuckAt);
      // The last step may have passed over good rows.
      const { last: lowest = after + 1 } = await this.#copy(this.#backward, stuckAt, after);
      this.holes.push({ after: stuckAt, before: lowest });
    }
  }

  async #nextReadableAfter(stuckAt: number): Promise<number> {
    for (let rowid = stuckAt + 1; rowid < LAST_ROWID; rowid += Math.ceil((rowid - stuckAt) / SINGLE_STEPS)) {
      if (unlessDamaged(() => this.#forward.get(rowid, LAST_ROWID)) !== null) return rowid;
      await pace();
    }
    return LAST_ROWID;
  }

  async #copy(
    select: Database.Statement<[number, number], Row>,
    after: number,
    upTo: number,
  ): Promise<{ last: number | undefined; whole: boolean }> {
    let last: number | undefined;
    try {
      for (const [rowid, validJson, ...values] of select.iterate(after, upTo)) {
        const sound = validJson === 1 && values.every((value, at) => fitsColumn(value, this.#types[at]));
        if (sound && this.#insert.run(rowid, ...values).changes === 1) this.kept += 1;
        else this.holes.push({ after: rowid - 1, before: rowid + 1 });
        last = rowid;
        await pace();
      }
      return { last, whole: true };
    } catch (error) {
      if (isDamageError(error)) return { last, whole: false };
      throw error;
    }
  }
}

async function salvageTable(
  source: Database.Database,
  target: Database.Database,
  table: string,
): Promise<TableLoss> {
  // A migration may have put rows there.
  target.exec(`delete from ${quoted(table)}`);
  const copy = unlessDamaged(() => new TableCopy(source, target, table));
  await copy?.run();
  const { kept = 0, holes = [] } = copy ?? {};
  // SQLite counts in an index, which may have outlived the rows.
  const count = `select count(*) from ${quoted(table)}`;
  const counted = unlessDamaged(() => source.prepare<[], number>(count).pluck().get()) ?? 0;
  const had = counted > kept ? counted : null;
  const lostSomewhere = holes.length === 0 && (!copy || had !== null);
  return { table, kept, had, holes: lostSomewhere ? [{ after: 0, before: LAST_ROWID }] : holes };
}

/** Makes a new store at `path` with every row of `source` that can still be read. Gives the tables that lost rows. */
export async function salvage(source: Database.Database, path: string): Promise<TableLoss[]> {
  // This lets SQLite read on where the schema is damaged or the file is cut short. Nothing is written.
  source.unsafeMode(true).pragma('writable_schema = on');
  let target: Database.Database | undefined;
  try {
    target = await emptyStore(path, migrationsOf(source) ?? undefined);
    target.exec('begin');
    const losses: TableLoss[] = [];
    for (const table of dataTablesOf(target)) {
      const outcome = await salvageTable(source, target, table);
      if (outcome.holes.length > 0) losses.push(outcome);
    }
    markLostHistory(target, new Map(losses.map(({ table, holes }) => [table, holes])));
    target.exec('commit');
    return losses;
  } finally {
    target?.close();
    source.pragma('writable_schema = reset');
    source.unsafeMode(false);
  }
}
