import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { execa } from 'execa';
import fc from 'fast-check';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { GroupStateStore } from '@/lib/monitor/clocks/table';
import { StoreFailure } from '@/lib/store/failure';
import { tableNames } from '@/lib/store/migrate';
import { openStore, sqliteFileIn, type Store } from '@/lib/store/store';
import { runCli, scratchDir } from '@/tests/support/offsetscope';
import { damagePages, pagesOf } from '@/tests/support/sqlite-damage';
import { STORE_CASES } from '@/tests/support/store-suite';
import { open } from './open';

function withFile<Result>(file: string, use: (database: Database.Database) => Result) {
  const database = new Database(file);
  try {
    return use(database);
  } finally {
    database.close();
  }
}

const audit = (store: Store, id: string) =>
  sql`insert into plan_attempts (id, cluster, cluster_key, group_key, attempted_at, group_search, user_search, status, entry)
    values (${id}, 'c', 'k', 'g', 't', 'g', 'u', 'applied', ${JSON.stringify(id.repeat(100))})`.execute(
    store,
  );
const audited = async (store: Store) =>
  (await sql<{ id: string }>`select id, entry from plan_attempts order by rowid`.execute(store)).rows.map(
    ({ id }) => id,
  );
const auditedIn = (file: string) =>
  withFile(file, (database) => database.prepare('select id from plan_attempts').pluck().all());
const beside = (dir: string, label: string) =>
  fs
    .readdirSync(dir)
    .filter((name) => name.includes(`.${label}-`) && !name.endsWith('-wal'))
    .map((name) => join(dir, name));

/** A closed store, after `fill`. */
async function aStore(fill: (store: Store) => Promise<unknown>) {
  const dir = scratchDir();
  const store = await openStore(dir, 'create');
  await fill(store);
  await store.destroy();
  return { dir, file: sqliteFileIn(dir) };
}

const IDS = Array.from({ length: 600 }, (_, n) => `a${1000 + n}`);
const withAudit = () =>
  aStore((store) =>
    store.transaction().execute(async (inside) => {
      for (const id of IDS) await audit(inside, id);
    }),
  );

describe('under an open store', () => {
  const replace = (file: string) => {
    fs.writeFileSync(`${file}.new`, '');
    fs.renameSync(`${file}.new`, file);
  };
  test.each<[string, (file: string) => unknown]>([
    ['offsetscope.db was deleted', (file) => ['', '-wal', '-shm'].forEach((end) => fs.rmSync(file + end))],
    ['offsetscope.db-wal was deleted', (file) => fs.rmSync(`${file}-wal`)],
    ['offsetscope.db was replaced', replace],
    ['offsetscope.db was overwritten or cut short', (file) => fs.truncateSync(file)],
  ])('once %s, writes are refused, its rows are saved, and a restart says so', async (change, fault) => {
    const dir = scratchDir();
    const { store, trouble } = await open(dir);
    await audit(store, 'first');
    fault(sqliteFileIn(dir));

    await expect(audit(store, 'second')).rejects.toBeInstanceOf(StoreFailure);
    await expect(store.transaction().execute((inside) => audit(inside, 'third'))).rejects.toThrow(change);
    expect(trouble()).toMatchObject({ status: 'unwritable', message: expect.stringContaining(change) });
    expect(beside(dir, 'rescued').map(auditedIn)).toEqual([['first']]);

    await store.destroy();
    const again = await open(dir);
    await audit(again.store, 'fourth');
    expect(again.trouble()).toMatchObject({ status: 'damaged', message: expect.stringContaining(change) });
  });

  test('a transaction does not commit into a file that was deleted meanwhile', async () => {
    const dir = scratchDir();
    const { store } = await open(dir);
    const writing = store.transaction().execute(async (inside) => {
      await audit(inside, 'lost');
      fs.rmSync(dir, { recursive: true });
    });
    await expect(writing).rejects.toThrow('was deleted');
    expect([await audited(store), fs.existsSync(dir)]).toEqual([[], false]);
  });

  test('a backup that is moved into its place is not mixed with the old log', async () => {
    const backup = await aStore((store) => audit(store, 'backed-up'));
    const dir = scratchDir();
    const { store } = await open(dir);
    await audit(store, 'live');
    fs.renameSync(backup.file, sqliteFileIn(dir));
    await store.destroy();
    expect(await audited((await open(dir)).store)).toEqual(['backed-up']);
    expect(beside(dir, 'rescued').map(auditedIn)).toEqual([['live']]);
  });

  test('a VACUUM by another program is no fault', async () => {
    const { dir, file } = await withAudit();
    const { store, trouble } = await open(dir);
    await sql`delete from plan_attempts`.execute(store);
    const { size } = fs.statSync(file);
    withFile(file, (database) => database.exec('vacuum; pragma wal_checkpoint(truncate)'));
    expect(fs.statSync(file).size).toBeLessThan(size);
    await audit(store, 'after');
    expect(trouble()).toBeNull();
  });
});

describe('a lost audit is reported until its note is deleted', () => {
  test.each<[string, (file: string) => unknown, string]>([
    ['cut to 0 bytes', (file) => fs.truncateSync(file), 'offsetscope.db was empty'],
    ['deleted', (file) => fs.rmSync(file), 'offsetscope.db was missing'],
    ['overwritten', (file) => fs.writeFileSync(file, randomBytes(50_000)), 'all of the audit'],
    [
      'without the table',
      (file) => withFile(file, (db) => db.exec('drop table plan_attempts')),
      'all of the audit',
    ],
    [
      'with a dead root page',
      (file) => damagePages(file, pagesOf(file, 'plan_attempts', 'internal')),
      'all of the audit',
    ],
  ])('%s', async (_, fault, words) => {
    const { dir, file } = await withAudit();
    fault(file);
    await (await open(dir)).store.destroy();
    const { store, trouble } = await open(dir);
    expect(trouble()).toMatchObject({ status: 'damaged', message: expect.stringContaining(words) });
    await audit(store, 'new');
    expect(await audited(store)).toEqual(['new']);
    fs.rmSync(join(dir, 'DAMAGE.txt'));
    expect(trouble()).toBeNull();
  });

  test('by a command too, and for a store that has no marker', async () => {
    const dir = scratchDir();
    fs.writeFileSync(sqliteFileIn(dir), '');
    const config = join(dir, 'offsetscope.yaml');
    const projectionStores = [{ name: 'app', url: 'sqlite:app.db' }];
    fs.writeFileSync(
      config,
      JSON.stringify({ dataDir: dir, clusters: [{ name: 'shop', projectionStores }] }),
    );
    expect((await runCli(['audit', '--config', config])).stderr).toContain(
      'Warning: offsetscope.db was empty',
    );
  });

  test('but a new store has no note, even when several make it at once', async () => {
    const dir = scratchDir();
    const stores = await Promise.all([1, 2, 3].map(() => open(dir)));
    expect(stores.map(({ trouble }) => trouble())).toEqual([null, null, null]);
  });
});

describe('a rebuild', () => {
  test('keeps every row outside the damaged pages, and the damaged file', async () => {
    const whole = await withAudit();
    const leaves = pagesOf(whole.file, 'plan_attempts');
    const picks = fc.sample(fc.subarray(leaves, { minLength: 1 }), { seed: 7, numRuns: 5 });
    // The last is a run long enough for the steps to grow, with one good page after it.
    for (const pages of [...picks, [leaves[0]!], [leaves.at(-1)!], leaves.slice(1, -1)]) {
      const dir = scratchDir();
      fs.copyFileSync(whole.file, sqliteFileIn(dir));
      damagePages(sqliteFileIn(dir), pages);
      const damaged = fs.readFileSync(sqliteFileIn(dir));
      let first = 0;
      const expected = leaves.flatMap((leaf) => {
        const ids = IDS.slice(first, (first += leaf.rows));
        return pages.includes(leaf) ? [] : ids;
      });

      const { store, trouble } = await open(dir);
      expect(await audited(store)).toEqual(expected);
      const lost = expected.length > 0 ? `${600 - expected.length} of 600 rows` : 'all';
      expect(trouble()!.message).toContain(`Lost: ${lost} of the audit (plan_attempts).`);
      expect(beside(dir, 'damaged').map((aside) => fs.readFileSync(aside).equals(damaged))).toEqual([true]);
    }
  });

  test('keeps the first half of a file that was cut in two', async () => {
    const { dir, file } = await withAudit();
    const leaves = pagesOf(file, 'plan_attempts');
    const cut = leaves[leaves.length >> 1]!.number;
    fs.truncateSync(file, (cut - 1) * 4096);
    const rows = leaves.filter(({ number }) => number < cut).reduce((sum, leaf) => sum + leaf.rows, 0);
    expect(await audited((await open(dir)).store)).toEqual(IDS.slice(0, rows));
  });

  test.each<[string, (file: string) => unknown]>([
    ['a damaged index', (file) => damagePages(file, pagesOf(file, 'plan_attempts_by_time'))],
    ['a dropped monitor table', (file) => withFile(file, (db) => db.exec('drop table group_tracks'))],
    [
      'a dropped list of migrations',
      (file) => withFile(file, (db) => db.exec('drop table kysely_migration')),
    ],
  ])('loses nothing to %s', async (_, fault) => {
    const { dir, file } = await withAudit();
    fault(file);
    const { store, trouble } = await open(dir);
    expect(await audited(store)).toEqual(IDS);
    expect(trouble()!.message).toContain('Nothing irreplaceable was lost');
  });

  test('carries every other table over, whichever one is damaged', async () => {
    const whole = await aStore(async (store) => {
      for (const [name, run] of Object.entries(STORE_CASES))
        if (!name.includes('more than')) await run(store);
    });
    const rowsOf = async (store: Store, table: string) =>
      (await sql`select * from ${sql.id(table)} order by rowid`.execute(store)).rows;
    const model = (await open(whole.dir)).store;
    const tables = (await tableNames(model)).filter((table) => !table.startsWith('kysely'));
    const before = await Promise.all(tables.map((table) => rowsOf(model, table)));
    await model.destroy();

    for (const table of tables) {
      const dir = scratchDir();
      fs.copyFileSync(whole.file, sqliteFileIn(dir));
      damagePages(sqliteFileIn(dir), pagesOf(whole.file, table));
      // This mode does not look for damage, so the read itself meets it.
      const { store, trouble } = await open(dir, 'if-present');
      expect(await rowsOf(store, table), table).toHaveLength(table === 'history_watches' ? 3 : 0);
      expect(trouble()?.status, table).toBe('damaged');
      for (const [index, other] of tables.entries()) {
        const marksLoss = [table, other].every((name) => name.startsWith('history_'));
        if (other !== table && !marksLoss)
          expect(JSON.stringify(await rowsOf(store, other)) === JSON.stringify(before[index]), other).toBe(
            true,
          );
      }
    }
  });

  test('leaves a store that works, wherever bytes are overwritten', async () => {
    const whole = fs.readFileSync((await withAudit()).file);
    // Half of them fall in the first pages, which hold the schema.
    const place = fc.oneof(fc.nat(3 * 4096), fc.nat(whole.length - 64));
    const faults = fc.sample(fc.tuple(fc.noBias(place), fc.uint8Array({ minLength: 64, maxLength: 64 })), {
      seed: 3,
      numRuns: 20,
    });
    for (const [position, bytes] of faults) {
      const [dir, damaged] = [scratchDir(), Buffer.from(whole)];
      damaged.set(bytes, position);
      fs.writeFileSync(sqliteFileIn(dir), damaged);
      const outcome = await open(dir)
        .then(async ({ store, trouble }) => {
          await audit(store, 'new');
          const rows = await audited(store);
          return rows.includes('new') && (rows.length === 601 || trouble()?.status === 'damaged');
        })
        .catch(String);
      expect.soft(outcome, `at byte ${position}`).toBe(true);
    }
  });

  test('follows a transaction that met the damage', async () => {
    const { dir, file } = await aStore(async () => undefined);
    const { store } = await open(dir);
    withFile(file, (database) => database.exec('drop table plan_attempts'));
    const write = () => store.transaction().execute((inside) => audit(inside, 'new'));
    await expect(write()).rejects.toMatchObject({ trouble: 'damaged' });
    await write();
    expect(await audited(store)).toEqual(['new']);
  });

  test('waits until no other process has the file open, and scans can load meanwhile', async () => {
    const { dir, file } = await withAudit();
    damagePages(file, [
      ...pagesOf(file, 'group_tracks'),
      ...pagesOf(file, 'sqlite_autoindex_group_tracks_1'),
    ]);
    const script = `const db = new (require('better-sqlite3'))(process.argv[1]);
      const count = () => console.log(db.prepare('select count(*) from plan_attempts').pluck().get());
      count(); process.stdin.resume().on('end', () => { db.exec("delete from plan_attempts where rowid > 1"); count(); });`;
    const other = execa('node', ['-e', script, file]);
    await new Promise((resolve) => other.stdout.once('data', resolve));

    const { store, trouble } = await open(dir);
    expect((await new GroupStateStore(store, 'shop').load()).size).toBe(0);
    expect(trouble()!.message).toContain('once no other process has it open');
    await audit(store, 'meanwhile');
    other.stdin.end();
    expect((await other).stdout).toBe('600\n1');
    await expect
      .poll(() => audited(store).then(() => trouble()!.message), { timeout: 30_000 })
      .toContain('has been rebuilt');
    expect(await audited(store)).toEqual([IDS[0]]);
  });

  test('is not begun by a mistake in a statement', async () => {
    const dir = scratchDir();
    await expect(sql`select * from nowhere`.execute((await open(dir)).store)).rejects.toThrow(
      'no such table',
    );
    expect(beside(dir, 'damaged')).toEqual([]);
  });
});
