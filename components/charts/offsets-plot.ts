import type { HistoryView } from '@/lib/monitor/history/schemas';
import { formatCount } from '@/lib/text/words';
import { roundStep, ticksAround } from './axes';
import { color, groupStroke, ofGroup, trace, type Band, type Plot, type Trace } from './plot';

/** Offsets are drawn as distances from a round one below them, since a number cannot hold 64 bits. */
const BASE_UNIT = 10n ** 15n;

/** The commits on one partition, between its log start and its end. */
export function offsetsPlot(view: HistoryView, named: boolean): Plot {
  const { points, groups } = view;
  const all = points
    .flatMap((point) => [point.logStart, point.end, ...point.groups.map(({ committed }) => committed)])
    .filter((offset) => offset !== null);
  const least = all.reduce((min, offset) => (offset < min ? offset : min), all[0] ?? 0n);
  const base = least - (least % BASE_UNIT);
  const draw = (offset: bigint): number => Number(offset - base);

  const end = trace(
    'end',
    { color: color('waiting') },
    points.map((point) => point.end),
    formatCount,
    draw,
  );
  const start = trace(
    'log start',
    { color: color('muted') },
    points.map((point) => point.logStart),
    formatCount,
    draw,
  );
  const commits = groups.map(({ id }, index): Trace => {
    const offsets = ofGroup(points, index, ({ committed }) => committed);
    const drawn = trace(named ? id : 'commit', groupStroke(index), offsets, formatCount, draw);
    const positions = ofGroup(points, index, ({ position }) => position);
    return {
      ...drawn,
      words: drawn.words.map((word, i) => (positions[i] === 'never-committed' ? 'no commit' : word)),
    };
  });

  const ahead = named ? undefined : projected(view, draw, { commit: commits[0], end, start });
  const values = [...all.map(draw), ...(ahead?.lines.map(({ to }) => to) ?? [])];
  const [min, max] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const ticks = ticksAround(min, max, roundStep(max - min, 1));
  return {
    traces: [end, start, ...commits],
    bands: [between(start, end, 'waiting'), ...commits.map((commit) => between(commit, start, 'danger'))],
    axis: { ticks, format: (value) => formatCount(base + BigInt(Math.round(value))) },
    ahead,
  };
}

/** Has no height where `low` is not the lower. */
function between(low: Trace, high: Trace, colorName: string): Band {
  return {
    color: color(colorName),
    values: high.values.map((top, i) => {
      const bottom = low.values[i] ?? null;
      return top === null || bottom === null ? null : [Math.min(bottom, top), top];
    }),
  };
}

/** Drawn as far as the meeting, or for as long as the past shown if that is shorter. */
function projected(
  { points, groups }: HistoryView,
  draw: (offset: bigint) => number,
  { commit, end, start }: { commit?: Trace; end: Trace; start: Trace },
): Plot['ahead'] {
  const [projection, first, last] = [groups[0]?.projection, points[0], points.at(-1)];
  if (!projection || !first || !last || !commit) return undefined;
  const now = Date.parse(last.at);
  const untilMeeting = Date.parse(projection.at) - now;
  if (untilMeeting <= 0) return undefined;
  const shown = Math.min(untilMeeting, now - Date.parse(first.at));
  const lines = [commit, projection.meets === 'end' ? end : start].map(({ color, values }) => {
    const from = values.at(-1) ?? 0;
    return { color, from, to: from + ((draw(projection.offset) - from) * shown) / untilMeeting };
  });
  return { at: now + shown, lines };
}
