import type { DialectAdapter, Kysely } from 'kysely';
import { isDamage, StoreFailure } from './failure';
import { isReplaceable, tableInWords } from './tables';

/** A store, whichever tables it is typed with, or a transaction in it. */
type AnyStore = Pick<Kysely<unknown>, 'getExecutor'>;

/** By adapter, since a store shares that with its transactions. */
const listeners = new WeakMap<DialectAdapter, (failure: StoreFailure) => void>();

export function onUnreadableRow(store: AnyStore, listener: (failure: StoreFailure) => void): void {
  listeners.set(store.getExecutor().adapter, listener);
}

/** Decodes what a row holds. Where that throws, health is told, and this throws a `damaged` StoreFailure. */
export function decodeRow<Value>(store: AnyStore, table: string, decode: () => Value): Value {
  try {
    return decode();
  } catch {
    // A parser's message may quote the row, which not every reader of health may see.
    const failure = new StoreFailure('damaged', `a row of ${tableInWords(table)} cannot be read`);
    if (!isReplaceable(table)) listeners.get(store.getExecutor().adapter)?.(failure);
    throw failure;
  }
}

/** As `decodeRow`, but one damaged row does not hide the others: it is reported and left out. */
export function decodeRows<Row, Value>(
  store: AnyStore,
  table: string,
  rows: readonly Row[],
  decode: (row: Row) => Value,
): Value[] {
  return rows.flatMap((row) => {
    try {
      return [decodeRow(store, table, () => decode(row))];
    } catch {
      return [];
    }
  });
}

/** For a table that scans fill again: while it is damaged it counts as empty, so that they go on. */
export function noRowsIfDamaged(error: unknown): never[] {
  if (isDamage(error)) return [];
  throw error;
}
