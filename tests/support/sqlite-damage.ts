import { closeSync, openSync, writeSync } from 'node:fs';
import Database from 'better-sqlite3';

const PAGE_BYTES = 4096;

export interface Page {
  number: number;
  rows: number;
}

/** The pages of a table or an index, in the order of their rows, as SQLite itself lists them. */
export function pagesOf(file: string, name: string, type: 'leaf' | 'internal' = 'leaf'): Page[] {
  const database = new Database(file);
  const query =
    'select pageno as number, ncell as rows from dbstat where name = ? and pagetype = ? order by path';
  const pages = database.prepare<string[], Page>(query).all(name, type);
  database.close();
  if (pages.length === 0) throw new Error(`${name} has no ${type} page.`);
  return pages;
}

export function damagePages(file: string, pages: readonly Page[]): void {
  const descriptor = openSync(file, 'r+');
  for (const { number } of pages)
    writeSync(descriptor, Buffer.alloc(PAGE_BYTES, 'garbage'), 0, PAGE_BYTES, (number - 1) * PAGE_BYTES);
  closeSync(descriptor);
}
