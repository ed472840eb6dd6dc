import { describe, expect, test } from 'vitest';
import { sparklines } from '@/lib/monitor/history/totals';
import { viewHistory, type HistoryRequest } from '@/lib/monitor/history/view';
import type { GroupState, TopicState } from '@/lib/model/snapshot';
import { appendEvents } from '@/lib/monitor/history/tables/events';
import { isoTime } from '@/lib/text/time';
import { aRecorder, at } from '../../support/history';
import { aGroup, aMember, aTopic } from '../../support/snapshots';

const problem = { code: 'no-leader', message: 'No leader.' } as const;
type Step = [TopicState, ...GroupState[]] | 'failed';

/** One partition of `orders`, with the commit of `etl`. */
const step = (start: number, commit: number | null, end: number, topic: Partial<TopicState> = {}): Step => [
  aTopic('orders', [[start, end]], topic),
  aGroup('etl', { orders: [commit] }),
];

/** Records a scan a minute. */
async function recorded(steps: Step[], options = {}) {
  const recorder = await aRecorder({ intervalMs: 60_000, ...options });
  const assessments = [];
  for (const [n, step] of steps.entries()) {
    if (step === 'failed') recorder.missed();
    else assessments.push(await recorder.scan(n * 60, [step[0]], step.slice(1) as GroupState[]));
  }
  const [latest, to] = [assessments.at(-1)!, at((steps.length - 1) * 60)];
  const view = (request: Partial<HistoryRequest> = { group: 'etl' }) =>
    viewHistory(recorder.history, latest, { from: at(-600), to, rates: true, overdueSince: 0, ...request });
  return { ...recorder, view };
}

type View = Awaited<ReturnType<typeof viewHistory>>;
const column = <Key extends keyof View['points'][0]['groups'][0]>(view: View, key: Key, group = 0) =>
  view.points.map(({ groups }) => groups[group]![key]);
const produced = (view: View) => view.points.map((point) => point.produced);
const SCOPES = [{ group: 'etl' }, { topic: 'orders' }, { group: 'etl', topic: 'orders', partition: 0 }];

describe.each(SCOPES)('of %o', (scope) => {
  test('lag is what can be read, and what retention took is lost', async () => {
    const view = await (
      await recorded([step(0, 100, 400), step(700, 100, 1000), step(700, 2000, 1000)])
    ).view(scope);
    expect(column(view, 'lag')).toEqual([300n, 300n, null]);
    expect(column(view, 'lost')).toEqual([0n, 600n, null]);
  });

  test('rates are offsets a second', async () => {
    const view = await (await recorded([step(0, 0, 0), step(0, 120, 600), step(0, 120, 900)])).view(scope);
    expect(produced(view)).toEqual([null, 10, 5]);
    expect(column(view, 'consumed')).toEqual([null, 2, 0]);
  });

  test.each([
    ['a rewind', step(0, 500, 600), step(0, 100, 660), 1],
    ['a first commit', step(0, null, 600), step(0, 600, 660), 1],
    ['a restart from below the log start', step(300, 100, 600), step(300, 660, 660), 1],
    ['a recreated topic with a lower end', step(0, 10, 600), step(0, 20, 60), null],
    ['a recreated topic with another id', step(0, 10, 600, { id: 'a' }), step(0, 20, 660, { id: 'b' }), null],
  ])('%s is not a rate', async (_, before, after, written) => {
    const view = await (await recorded([before, after])).view(scope);
    expect(column(view, 'consumed')).toEqual([null, null]);
    expect(produced(view)).toEqual([null, written]);
  });

  test('a detected jump is marked, and is not a rate', async () => {
    const { view, history } = await recorded([
      step(0, 0, 9000),
      step(0, 60, 9000),
      step(0, 8940, 9000),
      step(0, 9000, 9000),
    ]);
    await appendEvents(history, [
      { group: 'etl', at: at(120), kind: 'jump', topic: 'orders', message: 'Jumped.' },
    ]);
    expect(column(await view(scope), 'consumed')).toEqual([null, 1, null, 1]);
    expect((await view(scope)).marks).toEqual([
      { at: isoTime(at(120)), kind: 'jump', group: 'etl', message: 'Jumped.', plan: null },
    ]);
  });

  test('a failed scan is a gap, with no rate across it', async () => {
    const view = await (
      await recorded([step(0, 0, 60), 'failed', step(0, 60, 120), step(0, 120, 180)])
    ).view(scope);
    expect(view.gaps).toEqual([{ from: isoTime(at(0)), to: isoTime(at(120)) }]);
    expect(view.points.map(({ afterGap }) => afterGap)).toEqual([false, true, false]);
    expect(produced(view)).toEqual([null, null, 1]);
  });

  test('an unreadable partition or group is unknown, never less lag', async () => {
    const [whole, group] = [
      aTopic('orders', [
        [0, 100],
        [0, 100],
      ]),
      aGroup('etl', { orders: [10, 20] }),
    ];
    const half = aTopic('orders', [{ problem }, [0, 100]]);
    const view = await (
      await recorded([
        [half, group],
        [whole, aGroup('etl', {}, { problem })],
        [whole, group],
      ])
    ).view(scope);
    expect(column(view, 'lag')).toEqual([null, null, 'partition' in scope ? 90n : 170n]);
    expect(column(view, 'state')).toEqual(['Empty', null, 'Empty']);
    expect(column(view, 'consumed')).toEqual([null, null, null]);
  });
});

test('a partition keeps no commit, 0 and unknown apart, and every digit', async () => {
  const huge = 2n ** 62n + 1n;
  const topic = aTopic('orders', [
    [0, 5],
    [0, huge + 2n],
  ]);
  const groups = [
    aGroup('etl', { orders: [1, null] }),
    aGroup('etl', { orders: [1, 0] }),
    aGroup('etl', {}, { problem }),
    aGroup('etl', { orders: [1, huge] }),
  ];
  const view = await (
    await recorded(groups.map((group) => [topic, group]))
  ).view({ group: 'etl', topic: 'orders', partition: 1 });
  expect(column(view, 'committed')).toEqual([null, 0n, null, 4611686018427387905n]);
  expect(column(view, 'position')).toEqual(['never-committed', 'in-range', 'unknown', 'in-range']);
  expect(view.points[3]).toMatchObject({ logStart: 0n, end: 4611686018427387907n, groups: [{ lag: 2n }] });
});

test('the time since the last scan is a gap once a scan is overdue', async () => {
  const { view } = await recorded([step(0, 0, 600), step(0, 300, 600)]);
  const partition = { group: 'etl', topic: 'orders', partition: 0, to: at(500) };
  expect(await view({ ...partition, overdueSince: at(50) })).toMatchObject({
    gaps: [],
    groups: [{ projection: { meets: 'end' } }],
  });
  expect(await view({ ...partition, overdueSince: at(400) })).toMatchObject({
    gaps: [{ from: isoTime(at(60)), to: isoTime(at(500)) }],
    groups: [{ projection: null }],
  });
});

test.each([
  // 1,200 behind, reading 10 a second while 5 arrive: 240 s, in which it reads 2,400.
  ['the end', [step(0, 0, 1500), step(0, 600, 1800)], { meets: 'end', at: isoTime(at(300)), offset: 3000n }],
  // 940 above a log start that gains 2 a second on its 1: 940 s.
  [
    'the log start',
    [step(0, 1000, 5000), step(120, 1060, 5120)],
    { meets: 'log-start', at: isoTime(at(1000)), offset: 2000n },
  ],
  ['nothing', [step(0, 0, 1500), step(0, 60, 1800)], null],
])('the projection meets %s', async (_, steps, expected) => {
  const view = await (await recorded(steps)).view({ group: 'etl', topic: 'orders', partition: 0 });
  expect(view.groups[0]!.projection).toEqual(expected && { ...expected, basisMs: 60_000 });
});

test('within a topic, lag in time is bounded by the scans around the write', async () => {
  const steps = [step(0, 5, 10), step(0, 10, 10), step(0, 10, 20), step(0, 10, 30), step(0, 25, 30)];
  expect(column(await (await recorded(steps)).view({ topic: 'orders' }), 'lagInTime')).toEqual([
    null,
    { atLeastMs: 0, atMostMs: 0 },
    { atLeastMs: 0, atMostMs: 60_000 },
    { atLeastMs: 60_000, atMostMs: 120_000 },
    { atLeastMs: 60_000, atMostMs: 120_000 },
  ]);
});

test("a group's lag in time is its gauge, with its state and members", async () => {
  const ages = [null, { atLeastMs: 0, atMostMs: 0 }, { atLeastMs: 5000, atMostMs: null }];
  const feed = [...ages];
  const live: Step = [
    aTopic('orders', [[0, 9]]),
    aGroup('etl', { orders: [1] }, { members: [aMember('a', { orders: [0] })] }),
  ];
  const view = await (await recorded([step(0, 1, 9), live, live], { gauge: () => feed.shift() })).view();
  expect(column(view, 'lagInTime')).toEqual(ages);
  expect(column(view, 'state')).toEqual(['Empty', 'Stable', 'Stable']);
  expect(column(view, 'members')).toEqual([0, 1, 1]);
});

test('a topic shows the five groups furthest behind', async () => {
  const groups = [70, 10, 60, 20, 50, 30, 40].map((commit, n) => aGroup(`g${n}`, { orders: [commit] }));
  const view = await (await recorded([[aTopic('orders', [[0, 100]]), ...groups]])).view({ topic: 'orders' });
  expect(view.groups.map(({ id }) => id)).toEqual(['g1', 'g3', 'g4', 'g5', 'g6']);
  expect(view.points[0]!.groups.map(({ lag }) => lag)).toEqual([90n, 80n, 50n, 70n, 60n]);
  expect(view.groupsLeftOut).toBe(2);
});

test('a group that has gone still has its history', async () => {
  const view = await (
    await recorded([step(0, 0, 60), step(0, 60, 180), [aTopic('orders', [[0, 180]])]])
  ).view();
  expect(column(view, 'lag')).toEqual([60n, 120n, null]);
  expect(column(view, 'consumed')).toEqual([null, 1, null]);
  expect(view.marks.map(({ kind }) => kind).sort()).toEqual(['commits-gone', 'state']);
});

test('a question without a subject is refused', async () => {
  const { view } = await recorded([step(0, 0, 0)]);
  await expect(view({})).rejects.toThrow('Name a group, a topic or both.');
  await expect(view({ group: 'etl', partition: 0 })).rejects.toThrow('A partition needs its topic.');
});

test('sparklines come in the order asked, with their gaps', async () => {
  const { history } = await recorded([step(0, 0, 5), 'failed', step(0, 1, 9)]);
  expect(await sparklines(history, ['ghost', 'etl'], at(120))).toEqual({
    points: [
      { at: isoTime(at(0)), afterGap: false },
      { at: isoTime(at(120)), afterGap: true },
    ],
    lags: [
      [null, null],
      [5n, 8n],
    ],
  });
});
