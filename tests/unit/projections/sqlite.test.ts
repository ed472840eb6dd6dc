import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '@/lib/config/config';
import { formatSnapshotFile, parseSnapshotFile } from '@/lib/recordings/snapshot-file';
import { sqliteDatabase } from '../../support/projection-databases';
import { projectionSuite } from '../../support/projection-suite';
import { CARTS, clusterWith, OFFSETS, openProduct, seedCarts } from '../../support/projections';

projectionSuite(sqliteDatabase);

async function carts(store = {}) {
  const database = await sqliteDatabase();
  await seedCarts(database);
  const product = await openProduct(clusterWith(database.url, store));
  onTestFinished(product.close);
  return { database, ...product };
}

test('a store that fails leaves its projections in view as unknown', async () => {
  const { database, cluster } = await carts({ projections: [] });
  await database.query(`alter table ${OFFSETS} rename to elsewhere`);
  expect((await cluster.query.afresh()).snapshot.problems).toMatchObject([{ code: 'not-found' }]);
  await database.query(`alter table elsewhere rename to ${OFFSETS}`);
  expect((await cluster.query.afresh()).groups.get(CARTS)!.lag).toBe(3n);
  await database.query(`drop table ${OFFSETS}`);
  const { groups, snapshot, findings } = await cluster.query.afresh();
  expect(groups.get(CARTS)).toMatchObject({ state: 'Unknown', lag: null, partial: true });
  expect(findings).toMatchObject([{ kind: 'unreadable', group: CARTS }]);
  expect(snapshot.problems).toEqual([]);
});

test('without a journal the offsets show, and the backlog is unknown', async () => {
  const { database, view, preview } = await carts();
  await database.query('drop table event_tag');
  expect(await view()).toMatchObject({
    lag: null,
    partial: true,
    projection: { keys: [{ stored: '4' }, {}, {}] },
  });
  await expect(preview({ allTopics: true, to: { mode: 'latest' } })).rejects.toThrow('no JDBC journal');
});

test('two offset tables are not guessed between', async () => {
  const { database, view } = await carts();
  await database.query(`create table pekko_projection_offset_store as select * from ${OFFSETS}`);
  expect((await view()).problem!.message).toContain('Name the one in use as tables.offsets');
});

test.each([
  [{ allTopics: true, to: { mode: 'shift', by: 1 } }, 'no number of events'],
  [{ action: 'delete-group' }, 'are not deleted'],
  [
    { group: 'projection:app/cart', allTopics: true, createGroup: true, to: { mode: 'latest' } },
    'Check the spelling',
  ],
  [{ group: 'billing', createGroup: true, to: { mode: 'group', group: CARTS } }, 'Only its Kafka offsets'],
] as const)('refuses %j', async (request, why) => {
  await expect((await carts()).preview(request)).rejects.toThrow(why);
});

test('a snapshot file keeps a projection', async () => {
  const { snapshot } = await (await carts()).cluster.query.afresh();
  const text = formatSnapshotFile({ cluster: 'default', snapshot, profiles: new Map() });
  expect(parseSnapshotFile(text).snapshot.groups).toEqual(snapshot.groups);
});

test.each(['oracle://app:hunter2@db/app', 'postgres://app:hunter2/x@db/app'])(
  'does not repeat the url %s',
  (url) => {
    const resolve = () => resolveConfig({ clusters: [clusterWith(url)] }, 'test');
    expect(resolve).toThrow('is not postgres://');
    expect(resolve).not.toThrow('hunter2');
  },
);
