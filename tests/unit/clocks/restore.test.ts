import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { commitsAt } from '@/lib/monitor/history/lookups';
import { aRecorder, at } from '../../support/history';
import { aGroup, aTopic } from '../../support/snapshots';

const topics = [
  aTopic('orders', [
    [0, 1000],
    [0, 1000],
  ]),
];

test('vanished commits are restored as each was last seen, even once those samples are thinned away', async () => {
  const { scan, history } = await aRecorder();
  const steps = [
    [100, 5],
    [200, 7],
    [300, null],
    [400, null],
  ];
  for (const [index, orders] of steps.entries()) await scan(index * 10, topics, [aGroup('etl', { orders })]);
  await scan(40, topics, []);
  const offsetsAt = async (seconds: number) =>
    (await commitsAt(history, 'etl', at(seconds))).commits.map(({ offset }) => offset);

  expect(await offsetsAt(20)).toEqual([300n]);
  expect(await offsetsAt(30)).toEqual([400n, 7n]);
  await sql`delete from history_scans where at > ${at(0)} and at < ${at(40)}`.execute(history.db);
  expect(await offsetsAt(29)).toEqual([100n, 5n]);
  expect(await offsetsAt(30)).toEqual([400n, 7n]);
});
