'use client';

import type { ReactNode } from 'react';
import { formatDuration } from '@/lib/text/time';
import { formatCount } from '@/lib/text/words';
import type { GroupSummary } from '@/lib/monitor/assessment';
import { color } from './plot';
import { useSparkline, type SparkPoint } from './use-sparkline';

const [WIDTH, HEIGHT, MARGIN] = [116, 24, 2];
/** A lag of a few records is drawn as the flat line that it is. */
const LEAST_TOP = 100;
const COLORS = { critical: 'danger', warning: 'warning', info: 'waiting' } as const;

/** From zero up, and broken at each gap. A piece of one point is a dot. */
function pathOf(points: readonly SparkPoint[]): string {
  const times = points.map(({ at }) => Date.parse(at));
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const top = Math.max(LEAST_TOP, ...points.map(({ lag }) => Number(lag ?? 0)));
  return points
    .map(({ lag, afterGap }, i) => {
      if (lag === null) return '';
      const x = WIDTH - MARGIN - ((last - (times[i] ?? last)) / (last - first || 1)) * (WIDTH - 2 * MARGIN);
      const y = HEIGHT - MARGIN - (Number(lag) / top) * (HEIGHT - 2 * MARGIN);
      const joined = !afterGap && (points[i - 1]?.lag ?? null) !== null;
      return joined ? `L${x.toFixed(1)} ${y.toFixed(1)}` : `M${x.toFixed(1)} ${y.toFixed(1)}h0`;
    })
    .join('');
}

/** A table cell, 116 px wide. It is plain SVG, since a table may hold dozens. */
export function LagSparkline({ group }: { group: GroupSummary }): ReactNode {
  const points = useSparkline(group.id) ?? [];
  const known = points.filter((point): point is SparkPoint & { lag: bigint } => point.lag !== null);
  const [first, last] = [known[0], known.at(-1)];
  if (!first || !last) return null;
  const period = formatDuration(Date.parse(last.at) - Date.parse(first.at));
  return (
    <svg role="img" width={WIDTH} height={HEIGHT}>
      <title>{`Lag from ${formatCount(first.lag)} to ${formatCount(last.lag)} in ${period}`}</title>
      <path
        d={pathOf(points)}
        fill="none"
        stroke={color(COLORS[group.findings[0]?.severity ?? 'info'])}
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
