import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { withoutPassword } from '@/lib/config/database';
import { Failure, messageOf } from '@/lib/errors';
import { moveStore } from '@/lib/store/move';
import { sqliteFileIn } from '@/lib/store/store';
import { configFrom, type ClusterOptions } from '../cluster-options';
import { printJson, printLines, table, tell } from '../output';

export function moveStoreCommand(): Command {
  return new Command('move-store')
    .description('copy the SQLite store into an empty PostgreSQL database')
    .option('--config <file>', 'for its dataDir and databaseUrl (default: ./offsetscope.yaml)')
    .option('--data-dir <dir>', 'where the SQLite store is (default: ~/.local/share/offsetscope)')
    .option('--database-url <url>', 'where it goes (default: $OFFSETSCOPE_DATABASE_URL)')
    .option('--json', 'print JSON')
    .action(move);
}

async function move(options: ClusterOptions): Promise<void> {
  const { dataDir, databaseUrl } = configFrom(options);
  if (!databaseUrl)
    throw new Failure('bad-input', 'bad-usage', 'Name the PostgreSQL database with --database-url.');
  const [from, to] = [sqliteFileIn(dataDir), withoutPassword(databaseUrl)];
  if (!existsSync(from))
    throw new Failure('bad-input', 'no-store', `There is no ${from}. Name its folder with --data-dir.`);
  if (existsSync(`${from}-wal`))
    tell('Warning: a server may still be using the SQLite store. What it writes from now on is not moved.');

  const tables = await moveStore(from, databaseUrl).catch((error: unknown) => {
    const { kind, code } =
      error instanceof Failure ? error : ({ kind: 'bad-input', code: 'cannot-move' } as const);
    throw new Failure(kind, code, `Nothing was moved from ${from} to ${to}: ${messageOf(error)}`);
  });
  if (options.json) return printJson({ from, to, tables });
  await printLines(
    table(
      ['TABLE', 'ROWS'],
      tables.map((moved) => [moved.table, moved.rows]),
    ),
  );
  tell(`Moved to ${to}. ${from} is as it was: give every server and command the URL from now on.`);
}
