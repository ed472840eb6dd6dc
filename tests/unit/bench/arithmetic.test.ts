import { expect, test } from 'vitest';
import { groupAt, SIZES, TOPICS, WIDE_GROUP, type Topic } from '../../bench/cluster/layout';
import { formatReport } from '../../bench/report';
import type { Results } from '../../bench/run';
import { rotated, slopeOf, spreadOf, sum, trendOf } from '../../bench/statistics';
import { judgeTargets } from '../../bench/targets';

const took = (ms: number) => ({ ms: spreadOf([ms]), brokerCpuMs: 0, peakMb: 0 });
const verdicts = (sizes: Results['sizes']) =>
  judgeTargets({ sizes, failures: [] }).map(({ verdict }) => verdict);
const sent = (count: number) => ({
  requests: { Metadata: 1, OffsetFetch: count - 1 },
  bytesSent: 0,
  bytesReceived: 0,
});
const warm = (ours: number, kadm: number, requests = 20) => ({
  warm: { outcomes: { offsetscope: took(ours), kadm: took(kadm) }, traffic: { offsetscope: sent(requests) } },
});

test('the cluster is as large as the targets say', () => {
  const partitionsIn = (topics: readonly Topic[]) =>
    sum([...new Set(topics)].map(({ partitions }) => partitions));
  const groups = Array.from({ length: SIZES['ten-times'] }, (_, index) => groupAt(index));
  expect(new Set(groups.map(({ id }) => id)).size).toBe(10_000);
  expect(new Set(groups.map(({ topics }) => partitionsIn(topics)))).toEqual(new Set([100]));
  expect(groups.filter(({ live }) => live)).toHaveLength(1000);
  expect(partitionsIn(TOPICS)).toBe(2000);
  expect(partitionsIn(groups.slice(0, SIZES.usual).flatMap(({ topics }) => topics))).toBe(2000);
  expect(partitionsIn(WIDE_GROUP.topics)).toBe(5000);
});

test('medians, slopes and turns', () => {
  expect(spreadOf([100, 9, 20])).toMatchObject({ median: 20, min: 9, max: 100 });
  expect(spreadOf([4, 1, 100, 2]).median).toBe(3);
  expect(() => spreadOf([])).toThrow('Nothing was measured');
  expect(slopeOf([1, 3, 2, 6])).toBeCloseTo(1.4);
  expect(rotated(['a', 'b', 'c'], 4)).toEqual(['b', 'c', 'a']);
});

test("a soak's trend leaves out the first quarter", () => {
  expect(trendOf([50, 200, 200, 200])).toEqual({ mbPerMinute: 0, growth: 0 });
  expect(trendOf([50, 190, 200, 210])).toEqual({ mbPerMinute: 10, growth: 0.1 });
  expect(verdicts({ usual: { soak: { minutesMb: [50, 190, 200, 210], peakMb: 277 } } })).toEqual([
    'met',
    'missed',
  ]);
});

test('a scan target is met at its limit and missed past it', () => {
  expect(verdicts({ usual: warm(50, 100), 'ten-times': warm(600, 1200) })).toEqual([
    'met',
    'met',
    'met',
    'met',
  ]);
  expect(new Set(verdicts({ usual: warm(51, 100, 21), 'ten-times': warm(613, 1200) }))).toEqual(
    new Set(['missed']),
  );
});

test('a route may take 100 ms, or five times an idle /healthz if that is more', () => {
  const p99 = (p99Ms: number) => ({ requests: 1, p50Ms: 1, p99Ms, maxMs: p99Ms });
  const routes = (idle: number, groupList: number, group: number, peakMb: number) => ({
    'ten-times': { routes: { idleHealthz: p99(idle), groupList: p99(groupList), group: p99(group), peakMb } },
  });
  expect(verdicts(routes(2, 100, 101, 708))).toEqual(['met', 'met', 'missed']);
  expect(verdicts(routes(30, 151, 150, 709))).toEqual(['missed', 'missed', 'met']);
});

test('the whole turn comes first, and may take as long as kadm', () => {
  const turn = (ours: number) => ({
    usual: warm(51, 100, 21),
    'ten-times': { turn: { firstMs: 1, outcomes: { offsetscope: took(ours), kadm: took(2000) } } },
  });
  expect(verdicts(turn(2000))).toEqual(['met', 'missed', 'missed']);
  expect(verdicts(turn(2001))[0]).toBe('missed');
});

test("a scrape may take half of kminion's CPU and a third of its time, and must be compressed", () => {
  const cost = (cpuMs: number, ms: number, bytesSent: number) => ({
    cpuMs: spreadOf([cpuMs]),
    ms: spreadOf([ms]),
    bytesSent,
    bytesOfText: 900,
  });
  const beside = (offsetscope: ReturnType<typeof cost>) =>
    verdicts({ usual: { scrape: { offsetscope, kminion: cost(1000, 100, 10) } } });
  expect(beside(cost(500, 33, 90))).toEqual(['met', 'met', 'met']);
  expect(beside(cost(501, 34, 900))).toEqual(['missed', 'missed', 'missed']);
});

test('viewers may add no request', () => {
  const viewers = (...counts: number[]) => ({
    usual: {
      viewers: { withoutViewers: [sent(12), sent(14)], withViewers: counts.map(sent), viewersRequests: 1 },
    },
  });
  expect(verdicts(viewers(12, 14))).toEqual(['met']);
  expect(verdicts(viewers(13, 14))).toEqual(['missed']);
});

test("a peer's failure is no win", () => {
  const outcomes = {
    offsetscope: took(1),
    kadm: took(1),
    'kafka-consumer-groups': { failure: 'Out of memory' },
  };
  const results = { sizes: { usual: { cold: { agreed: ['kadm' as const], outcomes } } }, failures: [] };
  expect(verdicts(results.sizes)).toEqual(['peer failed']);
  expect(formatReport(results, judgeTargets(results))).toContain('failed: Out of memory');
});
