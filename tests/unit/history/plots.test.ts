import { expect, test } from 'vitest';
import { timeAxis } from '@/components/charts/axes';
import { offsetsPlot } from '@/components/charts/offsets-plot';
import type { HistoryView, Projection } from '@/lib/monitor/history/schemas';
import { isoTime } from '@/lib/text/time';

function partition(
  samples: [bigint, bigint | null, bigint][],
  projection: Projection | null = null,
): HistoryView {
  const points = samples.map(([logStart, committed, end], minute) => ({
    ...{ at: isoTime(minute * 60_000), afterGap: false, produced: null, logStart, end },
    groups: [
      {
        ...{ state: 'Empty', members: 0, lag: null, lost: null, lagInTime: null, consumed: null, committed },
        position: committed === null ? ('never-committed' as const) : ('in-range' as const),
      },
    ],
  }));
  const span = { from: points[0]!.at, to: points.at(-1)!.at, beginsAt: points[0]!.at };
  return { ...span, groups: [{ id: 'etl', projection }], groupsLeftOut: 0, points, gaps: [], marks: [] };
}

test('offsets too large for a number stay apart and exact', () => {
  const base = 9_000_000_000_000_000_000n;
  const { traces, axis } = offsetsPlot(
    partition([
      [base, null, base + 3n],
      [base, base + 1n, base + 4n],
    ]),
    false,
  );
  expect(traces.map(({ values }) => values)).toEqual([
    [3, 4],
    [0, 0],
    [null, 1],
  ]);
  expect(traces[2]!.words).toEqual(['no commit', '9,000,000,000,000,000,001']);
  expect(axis.format(axis.ticks.at(-1)!)).toBe('9,000,000,000,000,000,004');
});

test('a far projection is drawn for as long as the past shown', () => {
  const projection = { meets: 'end', at: isoTime(300_000), offset: 3000n, basisMs: 60_000 } as const;
  expect(
    offsetsPlot(
      partition(
        [
          [0n, 0n, 1500n],
          [0n, 600n, 1800n],
        ],
        projection,
      ),
      false,
    ).ahead,
  ).toMatchObject({
    at: 120_000,
    lines: [
      { from: 600, to: 1200 },
      { from: 1800, to: 2100 },
    ],
  });
});

test('the time axis has round times in UTC, and dates at midnight', () => {
  const { ticks, format } = timeAxis(Date.UTC(2026, 2, 3, 17, 5), Date.UTC(2026, 2, 4, 5, 5));
  expect(ticks.map(format)).toEqual(['18:00', '20:00', '22:00', '4 Mar', '02:00', '04:00']);
});
