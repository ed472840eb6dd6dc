import { describe, expect, it } from 'vitest';
import { checkStart } from '@/lib/monitor/views/check';
import { openStore } from '@/lib/store/store';
import { GroupStateStore } from '@/lib/monitor/clocks/table';
import { isoTime } from '@/lib/text/time';
import { DAY, HOUR, INTERVAL, MINUTE, Simulation, START, type SimGroup } from '../../support/simulation';

async function scanned(commit: number, [start, end]: [number, number], rest: Partial<SimGroup> = {}) {
  const sim = new Simulation({ stoppedAfter: '30d', stalledAfter: '30m' });
  const [log] = sim.topic('orders', 1, { ms: 'unlimited' });
  log.append(end, START - HOUR);
  log.start = start;
  const group = sim.group('etl', { orders: [commit] }, rest);
  await sim.scan();
  const moveTo = (offset: number | null, members = group.members) =>
    sim.run(INTERVAL, () => Object.assign(group, { members, commits: { orders: [offset] } }));
  return { sim, log, group, moveTo };
}

const restoreOf = (time: number) => ({
  group: 'etl',
  topic: ['orders:0'],
  mode: 'history',
  value: isoTime(time),
});

describe('a commit below the log start that moves', () => {
  it.each<[SimGroup['profile'], number, Record<string, bigint>]>([
    [{ policy: 'latest' }, 1000, { skipped: 900n }],
    [{ client: 'java' }, 1000, { skipped: 900n }],
    [{ policy: 'latest' }, 750, { 'records-lost': 600n }],
    [{ policy: 'earliest' }, 1000, { 'records-lost': 600n }],
    [{}, 750, { 'records-lost': 600n }],
    [{}, 1000, { 'records-lost': 600n, 'possible-skip': 300n }],
  ])('with the profile %j, from 100 to %d', async (profile, to, counts) => {
    const { sim, moveTo } = await scanned(100, [700, 1000], { profile });
    await moveTo(to, ['m']);
    const found = sim.latest.findings.map(({ kind, evidence }) => [kind, evidence.records]);
    expect(Object.fromEntries(found)).toEqual(counts);
  });

  it('stays on record, through a restart, until keepFindings has passed', async () => {
    const { sim, moveTo } = await scanned(100, [700, 1000], { profile: { policy: 'latest' } });
    await moveTo(1000, ['m']);
    const finding = sim.finding('skipped');
    expect(finding).toMatchObject({
      severity: 'critical',
      message: 'etl skipped up to 900 records on orders-0.',
      detail: expect.stringContaining('600 were already deleted, and 300 were still there to read.'),
      lost: 900n,
      since: isoTime(START + INTERVAL),
      action: { params: restoreOf(START) },
    });

    const store = new GroupStateStore(await openStore('unused', 'memory'), 'cluster');
    await store.save([...sim.states]);
    sim.restart(await store.load());
    sim.now += 6 * DAY;
    expect((await sim.scan()).findings).toEqual([finding]);
    sim.now += DAY;
    expect((await sim.scan()).findings).toEqual([]);
  });

  it('is no loss when only a marker was deleted', async () => {
    const { sim, log, moveTo } = await scanned(10, [0, 10], {
      members: ['m'],
      profile: { policy: 'earliest' },
    });
    await sim.run(MINUTE, (elapsed) => log.append(elapsed === INTERVAL ? 1 : 0, sim.now, true));
    await sim.run(MINUTE, () => (log.start = 11));
    expect(sim.latest.findings).toMatchObject([{ kind: 'retention-gap', severity: 'info' }]);
    log.append(5, sim.now);
    await moveTo(16);
    expect(sim.kinds()).toEqual([]);
  });

  it('is still no loss of a marker after a restart, nor for the deploy gate', async () => {
    const { sim, log } = await scanned(10, [0, 10], { profile: { policy: 'earliest' } });
    await sim.run(MINUTE, (elapsed) => log.append(elapsed === INTERVAL ? 1 : 0, sim.now, true));
    const store = new GroupStateStore(await openStore('unused', 'memory'), 'cluster');
    await store.save([...sim.states]);
    sim.restart(await store.load());
    log.start = 11;
    log.append(5, sim.now);
    await sim.run(MINUTE);
    expect(sim.latest.findings).toMatchObject([{ kind: 'retention-gap', severity: 'info' }]);
    for (const only of [undefined, ['orders']]) {
      const { reasons, group } = checkStart(sim.latest, { group: 'etl', policy: 'earliest', only });
      expect([reasons, group.findings]).toEqual([[], sim.latest.findings]);
    }
  });

  it.each<[string, number[], number, number, Record<string, bigint>]>([
    ['a slow consumer', [110, 120], 5000, 5010, { 'records-lost': 4880n }],
    ['a consumer that stood still', [100, 100], 5000, 5010, { 'records-lost': 4900n }],
    ['a consumer that is fast enough', [3000, 6000], 8000, 9000, {}],
  ])('between two scans, past %s', async (_name, steps, start, to, counts) => {
    const { sim, log, moveTo } = await scanned(100, [0, 20_000], {
      members: ['m'],
      profile: { policy: 'earliest' },
    });
    for (const offset of steps) await moveTo(offset);
    log.start = start;
    await moveTo(to);
    expect(Object.fromEntries(sim.latest.findings.map(({ kind, lost }) => [kind, lost]))).toEqual(counts);
  });

  it('is no finding when our own plan moved it', async () => {
    const { sim, moveTo } = await scanned(100, [700, 1000], { profile: { policy: 'latest' } });
    sim.ownWrites.add('orders-0');
    await moveTo(1000);
    expect(sim.kinds()).toEqual([]);
  });
});

describe('the first commit on a new partition, under latest', () => {
  it.each<[string, string[], number, bigint | undefined]>([
    ['at the end', [], 300, 300n],
    ['at its first record', [], 0, undefined],
    ['by a member that already held it', ['m'], 300, undefined],
  ])('%s', async (_name, members, to, lost) => {
    const sim = new Simulation();
    for (const log of sim.topic('orders', 2)) log.append(300, START);
    const group = sim.group('etl', { orders: [300, null] }, { members, profile: { policy: 'latest' } });
    await sim.run(MINUTE);
    expect(sim.kinds()).toEqual(['new-partition-skipped']);
    await sim.run(MINUTE, () => Object.assign(group, { members: ['m'], commits: { orders: [300, to] } }));
    const action = { params: { group: 'etl', topic: ['orders:1'], mode: 'earliest' } };
    expect(sim.latest.findings).toMatchObject(lost ? [{ kind: 'skipped', lost, action }] : []);
  });
});

describe('a valid commit that jumps', () => {
  it.each([
    ['is never a skip when the commit log shows its member', true, 0],
    ['is taken for a skip only once without that log', false, 1],
  ])('by a job that runs between two scans %s', async (_name, logged, times) => {
    const { sim, log, moveTo } = await scanned(5, [0, 5000]);
    const raised = new Set();
    for (let run = 0; run < 3; run++) {
      if (logged) sim.emptySince.set('etl', sim.now + 1);
      await moveTo(log.end);
      for (const { since } of sim.latest.findings) raised.add(since);
      log.append(5000, sim.now);
      await sim.run(20 * MINUTE);
    }
    expect(raised.size).toBe(times);
  });

  it.each<[string, Partial<SimGroup>, number, number, string[]]>([
    ['to the end of an old backlog', { members: ['m'] }, 80_000, 80_000, ['possible-skip']],
    ['to the end while no member runs', {}, 5000, 5000, ['possible-skip']],
    [
      'to the end, in a group that no member has joined',
      { state: { protocolType: '' } },
      80_000,
      80_000,
      ['possible-skip'],
    ],
    ['halfway', { members: ['m'] }, 80_000, 40_000, []],
    ['over what a consumer reads in a scan', { members: ['m'] }, 5000, 5000, []],
    ['inside its declared downtime', { members: ['m'], profile: { maxDowntimeMs: DAY } }, 80_000, 80_000, []],
    ['by its checkpoints', { profile: { client: 'flink' } }, 80_000, 80_000, []],
  ])('%s', async (_name, rest, end, to, kinds) => {
    const { sim, moveTo } = await scanned(5, [0, end], rest);
    await moveTo(to);
    expect(sim.kinds()).toEqual(kinds);
    if (kinds.length > 0) expect(sim.finding('possible-skip')?.evidence.records).toBe(BigInt(to - 5));
  });

  it('is not judged across a time when we were not watching', async () => {
    const { sim, moveTo } = await scanned(5, [0, 80_000]);
    sim.now += HOUR;
    await moveTo(80_000);
    expect(sim.kinds()).toEqual([]);
  });

  it.each<[string, string[], number, boolean, string[]]>([
    ['back in a stopped group', [], 4999, false, ['rewound']],
    ['far back in a live group', ['m'], 1, false, ['rewound']],
    ['back by a batch in a live group', ['m'], 4900, false, []],
    ['back by our own plan', [], 1, true, []],
  ])('%s', async (_name, members, to, own, kinds) => {
    const { sim, moveTo } = await scanned(5000, [0, 5000], { members });
    if (own) sim.ownWrites.add('orders-0');
    await moveTo(to);
    expect(sim.kinds()).toEqual(kinds);
    if (kinds.length > 0) expect(sim.finding('rewound')?.action?.params).toEqual(restoreOf(START));
  });
});

describe('commits that vanish', () => {
  const expired = async (profile: SimGroup['profile'] = { policy: 'latest' }) => {
    const setting = await scanned(7000, [0, 7400], { profile });
    await setting.sim.run(MINUTE, () => setting.sim.groups.delete('etl'));
    return setting;
  };

  it('show when the whole group has gone, with the way to restore them', async () => {
    const { sim } = await expired();
    expect(sim.latest.findings).toMatchObject([
      {
        kind: 'commits-vanished',
        severity: 'critical',
        message: 'etl no longer has its commits on orders-0, and the group is gone.',
        detail: expect.stringContaining('silently skips up to 400 unread records'),
        since: isoTime(START + INTERVAL),
        action: { params: { ...restoreOf(START), create: 'true' } },
      },
    ]);
  });

  it.each<[SimGroup['profile'], number, Record<string, bigint>]>([
    [{ policy: 'latest' }, 7000, {}],
    [{ policy: 'latest' }, 7400, { skipped: 400n }],
    [{}, 7400, { 'possible-skip': 400n }],
    [{ policy: 'earliest' }, 500, { rewound: 6500n }],
  ])('and, with the profile %j, come back at %d', async (profile, to, counts) => {
    const { sim, group, moveTo } = await expired(profile);
    sim.groups.set('etl', group);
    await moveTo(to, ['m']);
    const found = sim.latest.findings.map(({ kind, evidence }) => [kind, evidence.records]);
    expect(Object.fromEntries(found)).toEqual(counts);
    for (const { action } of sim.latest.findings) expect(action?.params).toEqual(restoreOf(START));
  });

  it('are restored from when the last of them went', async () => {
    const sim = new Simulation();
    sim.topic('orders', 2);
    const group = sim.group('etl', { orders: [0, 0] });
    await sim.scan();
    await sim.run(MINUTE, () => (group.commits.orders = [0, null]));
    const lastSeenAt = sim.now;
    await sim.run(MINUTE, () => sim.groups.clear());
    expect(sim.finding('commits-vanished')?.action?.params).toMatchObject({
      topic: ['orders:0,1'],
      value: isoTime(lastSeenAt),
    });
  });

  const problem = { code: 'unreachable', message: 'Broker 2 is down.' } as const;
  it.each<[string, (sim: Simulation, group: SimGroup) => unknown]>([
    ['we deleted the group', (sim) => [sim.ownWrites.add('orders-0'), sim.groups.delete('etl')]],
    [
      'a broker is not listing its groups',
      (sim) => [(sim.snapshotChanges = { problems: [problem] }), sim.groups.clear()],
    ],
    ['its coordinator is down', (_sim, group) => Object.assign(group, { commits: {}, state: { problem } })],
    ['the topic was deleted', (sim) => [sim.topics.clear(), sim.groups.clear()]],
    [
      'the live group no longer reads the topic',
      (_sim, group) => Object.assign(group, { commits: {}, members: ['m'] }),
    ],
  ])('are no finding when %s', async (_name, change) => {
    const { sim, group } = await scanned(7000, [0, 7400]);
    change(sim, group);
    await sim.run(MINUTE);
    expect(sim.kinds().filter((kind) => kind !== 'unreadable')).toEqual([]);
  });
});

describe('a topic that is created again', () => {
  it.each([
    ['its id', 'orders', 'another-id'],
    ['its log start, on a broker without topic ids', null, null],
  ])('is told by %s', async (_name, firstId, secondId) => {
    const sim = new Simulation();
    const [log] = sim.topic('orders', 1, {}, firstId);
    log.append(1000, START);
    log.start = 200;
    const group = sim.group('etl', { orders: [800] });
    await sim.scan();
    sim.topic('orders', 1, {}, secondId)[0].append(50, sim.now);
    group.commits = { orders: [20] };
    await sim.run(MINUTE);
    expect(sim.latest.findings).toMatchObject([
      {
        kind: 'topic-recreated',
        message:
          'etl had commits on orders, which was deleted and created again with up to 200 records unread.',
        lost: 200n,
      },
    ]);
  });
});
