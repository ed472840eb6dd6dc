import pino from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { NO_KNOWLEDGE } from '@/lib/model/knowledge';
import { Collector } from '@/lib/monitor/collector';
import { assess } from '@/lib/monitor/evaluate';
import { ClusterQuery } from '@/lib/monitor/query';
import { endSilence, silenceFinding } from '@/lib/monitor/silences/actions';
import { SilenceStore } from '@/lib/monitor/silences/table';
import { openStore } from '@/lib/store/store';
import { aGroup, aSnapshot, aTopic } from '@/tests/support/snapshots';

/** `billing` has lost 600 records, and `etl` 200. */
async function aCluster() {
  const store = await openStore('', 'memory');
  const groups = [aGroup('billing', { orders: [100] }), aGroup('etl', { orders: [500] })];
  const read = async () => assess(aSnapshot([aTopic('orders', [[700, 1000]])], groups), NO_KNOWLEDGE);
  const reader = {
    read,
    profiles: async () => NO_KNOWLEDGE.profiles,
    silences: () => new SilenceStore(store, 'test-cluster').inForce(Date.now()),
  };
  const database = () => ({ kind: 'sqlite', status: 'ok', message: null, since: null }) as const;
  const surroundings = { intervalMs: 3_600_000, store, database, log: pino({ enabled: false }) };
  const collector = new Collector({ scan: read, rejudge: read }, reader, surroundings);
  onTestFinished(() => collector.close());
  collector.start();
  return { store, name: 'shop', collector, query: new ClusterQuery(collector, reader) };
}

const GAP = { group: 'billing', kind: 'retention-gap' };

test('a silence shows in every way of reading, with no new assessment, and lasts while the database is down', async () => {
  const { store, ...cluster } = await aCluster();
  const { query, collector } = cluster;
  const assessment = await collector.current();
  const silenced = async () =>
    [await query.current(), await query.afresh()].flatMap(({ findings, groups }) => [
      findings.map(({ group, hold }) => `${group} ${hold?.by}`).join(),
      groups.get('billing')!.findings[0]!.hold?.by,
    ]);
  const [open, byAna] = [
    ['billing undefined,etl undefined', undefined],
    ['etl undefined,billing ana', 'ana'],
  ];

  await silenceFinding(store, cluster, 'ana', { ...GAP, reason: 'known' });
  expect(await silenced()).toEqual([...byAna, ...byAna]);
  await endSilence(store, cluster, GAP);
  expect(await silenced()).toEqual([...open, ...open]);
  expect(collector.latest).toBe(assessment);

  await silenceFinding(store, cluster, 'ana', { ...GAP, reason: 'known' });
  await store.destroy();
  await collector.refresh();
  expect(await silenced()).toEqual([...byAna, ...byAna]);
});

test("every way of reading keeps to the reader's scope", async () => {
  const { query } = await aCluster();
  const scoped = query.within({ key: 'etl', has: (id) => id === 'etl' });
  const views = [
    await scoped.current(),
    scoped.latest!,
    await scoped.afresh(),
    await scoped.afresh({ groups: ['billing'] }),
  ];
  for (const { snapshot, groups, findings, readers } of views) {
    const named = [
      ...snapshot.groups.keys(),
      ...groups.keys(),
      ...findings.map(({ group }) => group),
      ...readers.get('orders')!,
    ];
    expect(named).toEqual(['etl', 'etl', 'etl', 'etl']);
  }
  expect([...query.latest!.groups.keys()]).toEqual(['billing', 'etl']);
});
