import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { mavenClasspath } from '@/dev/kafka/jars';
import { eventually } from '../../support/kafka';
import { startPostgres, type DatabaseServer, type TestDatabase } from '../../support/projection-databases';
import { clusterWith, openProduct, storedOffsets } from '../../support/projections';

let postgres: DatabaseServer;
let database: TestDatabase;
let pekko: Awaited<ReturnType<typeof startDriver>>;

async function startDriver(url: string) {
  const classpath = await mavenClasspath('pekko', join(import.meta.dirname, 'pom.xml'));
  const jdbc = `jdbc:postgresql://${url.split('@')[1]}?user=app`;
  const source = join(import.meta.dirname, 'ProjectionDriver.java');
  const java = execa('java', ['-XX:TieredStopAtLevel=1', '-cp', classpath, source, jdbc], { reject: false });
  const lines: string[] = [];
  createInterface(java.stdout).on('line', (line) => lines.push(line));
  const ended = java.then(({ stderr }) => Promise.reject(new Error(`The driver ended: ${stderr}`)));
  ended.catch(() => undefined);
  return {
    async send(command: string) {
      lines.length = 0;
      java.stdin.write(`${command}\n`);
      await Promise.race([ended, eventually(() => expect(lines).toContain('done'))]);
    },
    /** What the projection has handled since the last command. */
    handled: () => lines.filter((line) => line.startsWith('got ')).map((line) => line.slice(4)),
    stop: () => java.stdin.end() && java,
  };
}

beforeAll(async () => {
  postgres = await startPostgres();
  database = await postgres.create();
  pekko = await startDriver(database.url);
});
afterAll(async () => {
  await pekko?.stop();
  await database?.close();
  await postgres?.stop();
});

async function open(projection: object) {
  const product = await openProduct(clusterWith(database.url, { projections: [projection] }));
  onTestFinished(product.close);
  return product;
}

/** Runs it until these rows are stored, and gives what it handled. */
async function run(command: string, until: object) {
  await pekko.send(command);
  await eventually(async () =>
    expect(await storedOffsets(database, 'pekko_projection_offset_store')).toMatchObject(until),
  );
  const handled = pekko.handled();
  await pekko.send('stop');
  return handled;
}

test('a journal projection reads the events that we count, before and after a reset', async () => {
  const { view, preview, apply } = await open({ name: 'carts', tags: ['a'] });
  await pekko.send('persist a:1 b:2 a:3 b:4 b:5');
  await eventually(async () =>
    expect(await view()).toMatchObject({ uncommitted: 2n, projection: { journalEnd: 5n } }),
  );
  expect(await run('start carts a', { a: '3' })).toEqual(['a:1', 'a:3']);
  expect((await view()).lag).toBe(0n);

  await pekko.send('persist a:6 b:7 a:8');
  await eventually(async () => expect((await view()).lag).toBe(2n));
  const plan = await apply(await preview({ allTopics: true, to: { mode: 'offset', offset: 1 } }));
  expect(plan).toMatchObject({ status: 'applied', changes: [{ from: 3n, to: 1n, replays: 1n, reads: 3n }] });
  expect(await run('start carts a', { a: '8' })).toEqual(['a:3', 'a:6', 'a:8']);

  await pekko.send('start carts a');
  await pekko.send('pause carts a');
  expect(await view()).toMatchObject({ state: 'Paused', projection: { paused: ['a'] } });
  await pekko.send('stop');
});
