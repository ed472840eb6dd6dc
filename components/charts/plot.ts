import type { GroupPoint, HistoryPoint, HistoryView } from '@/lib/monitor/history/schemas';
import { formatDuration } from '@/lib/text/time';
import { formatCount } from '@/lib/text/words';
import { formatCompact, formatRate, roundStep, ticksAround, timeStep, type Axis } from './axes';

export interface Stroke {
  color: string;
  dash?: string;
}

/** `values` and `words` have an entry for each point of the view. */
export interface Trace extends Stroke {
  label: string;
  values: (number | null)[];
  /** Exact, where `values` is only for drawing. */
  words: string[];
}

export interface Band {
  color: string;
  values: ([low: number, high: number] | null)[];
}

/** What one tab draws, apart from how. */
export interface Plot {
  traces: Trace[];
  bands: Band[];
  axis: Axis;
  /** Straight lines from the last point to a time ahead. */
  ahead?: { at: number; lines: { color: string; from: number; to: number }[] };
}

export const color = (name: string): string => `var(--color-${name})`;

const GROUP_STROKES: Stroke[] = [
  { color: color('ink') },
  { color: color('good'), dash: '7 3' },
  { color: color('warning'), dash: '2 3' },
  { color: color('danger'), dash: '9 3 2 3' },
  { color: color('muted'), dash: '4 4' },
];

export function groupStroke(index: number): Stroke {
  return GROUP_STROKES[index] ?? { color: color('ink') };
}

export function trace<Value>(
  label: string,
  stroke: Stroke,
  values: readonly (Value | null)[],
  word: (value: Value) => string,
  draw: (value: Value) => number = Number,
): Trace {
  return {
    label,
    ...stroke,
    values: values.map((value) => (value === null ? null : draw(value))),
    words: values.map((value) => (value === null ? 'unknown' : word(value))),
  };
}

export function ofGroup<Value>(
  points: readonly HistoryPoint[],
  index: number,
  pick: (point: GroupPoint) => Value | null,
): (Value | null)[] {
  return points.map(({ groups }) => (groups[index] ? pick(groups[index]) : null));
}

function highest(traces: readonly Trace[]): number {
  return Math.max(0, ...traces.flatMap(({ values }) => values.map((value) => value ?? 0)));
}

function fromZero({ color, values }: Trace): Band {
  return { color, values: values.map((value) => (value === null ? null : [0, value])) };
}

/** With `named`, each trace is one of a topic's groups; without, the page is about the only one. */
export function lagPlot({ points, groups }: HistoryView, named: boolean): Plot {
  const traces = groups.map(({ id }, index) => {
    const lags = ofGroup(points, index, ({ lag }) => lag);
    return trace(
      named ? id : 'lag',
      named ? groupStroke(index) : { color: color('accent') },
      lags,
      formatCount,
    );
  });
  const lost = ofGroup(points, 0, (point) => point.lost);
  if (!named && lost.some(Boolean)) {
    traces.push(trace('lost', { color: color('danger'), dash: '5 3' }, lost, formatCount));
  }
  const top = highest(traces);
  const axis = { ticks: ticksAround(0, top, roundStep(top, 1)), format: formatCompact };
  return { traces, bands: named ? [] : traces.map(fromZero), axis };
}

function ageWords({ atLeastMs, atMostMs }: NonNullable<GroupPoint['lagInTime']>): string {
  const least = formatDuration(atLeastMs);
  if (atMostMs === null) return `at least ${least}`;
  return least === formatDuration(atMostMs) ? least : `${least} to ${formatDuration(atMostMs)}`;
}

/** The line is the lower bound, and the band reaches to the upper. */
export function agePlot({ points, groups }: HistoryView, named: boolean): Plot {
  const ages = groups.map((_, index) => ofGroup(points, index, ({ lagInTime }) => lagInTime));
  const stroke = (index: number): Stroke => (named ? groupStroke(index) : { color: color('accent') });
  const traces = groups.map(({ id }, index) =>
    trace(named ? id : 'oldest unread', stroke(index), ages[index] ?? [], ageWords, (age) => age.atLeastMs),
  );
  const bands = ages.map((values, index): Band => ({
    color: stroke(index).color,
    values: values.map((age) => age && [age.atLeastMs, age.atMostMs ?? age.atLeastMs]),
  }));
  const top = Math.max(0, ...bands.flatMap(({ values }) => values.map((range) => range?.[1] ?? 0)));
  return { traces, bands, axis: { ticks: ticksAround(0, top, timeStep(top, 4)), format: formatDuration } };
}

export function ratesPlot({ points, groups }: HistoryView, named: boolean): Plot {
  const written = trace(
    'produced',
    { color: color('waiting') },
    points.map(({ produced }) => produced),
    formatRate,
  );
  const read = groups.map(({ id }, index) =>
    trace(
      named ? id : 'consumed',
      groupStroke(index),
      ofGroup(points, index, ({ consumed }) => consumed),
      formatRate,
    ),
  );
  const top = highest([written, ...read]) || 1;
  const format = (value: number): string => `${formatCompact(value)}/s`;
  return {
    traces: [written, ...read],
    bands: [fromZero(written)],
    axis: { ticks: ticksAround(0, top, roundStep(top, 0.001)), format },
  };
}
