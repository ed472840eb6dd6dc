'use client';

import type { ReactNode } from 'react';
import {
  Area,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import type { HistoryView } from '@/lib/monitor/history/schemas';
import { timeAxis } from './axes';
import { ChartTooltip } from './chart-tooltip';
import { markLook } from './mark-look';
import { color, type Plot } from './plot';

const SHORTEST_AXIS_MS = 30_000;
const TICK = { fill: color('muted'), fontSize: 12 };
const STILL = { isAnimationActive: false, activeDot: false } as const;

/** `point` is an index into the view's points. A row without one breaks the lines. */
interface Row {
  time: number;
  point?: number;
}

function rowsOf({ points }: HistoryView, { ahead }: Plot): Row[] {
  const rows = points.flatMap(({ at, afterGap }, point): Row[] => {
    const time = Date.parse(at);
    return afterGap ? [{ time: time - 1 }, { time, point }] : [{ time, point }];
  });
  return ahead ? [...rows, { time: ahead.at }] : rows;
}

/** A young history fills the chart, where the whole range would squeeze it into a corner. */
function domainOf(view: HistoryView, { ahead }: Plot): [number, number] {
  const from = Math.max(Date.parse(view.from), Date.parse(view.beginsAt ?? view.from));
  return [from, Math.max(Date.parse(view.to), ahead?.at ?? 0, from + SHORTEST_AXIS_MS)];
}

interface TimeChartProps {
  view: HistoryView;
  plot: Plot;
  label: string;
}

export function TimeChart({ view, plot, label }: TimeChartProps): ReactNode {
  const rows = rowsOf(view, plot);
  const domain = domainOf(view, plot);
  const time = timeAxis(...domain);
  const valueOf = <Value,>(values: readonly (Value | null)[], row?: Row): Value | null =>
    row?.point === undefined ? null : (values[row.point] ?? null);
  const { ticks, format } = plot.axis;
  const { ahead } = plot;

  return (
    <ComposedChart
      responsive
      data={rows}
      aria-label={label}
      className="h-56 w-full tabular-nums"
      margin={{ top: 18, right: 12, bottom: 0, left: 0 }}
    >
      <CartesianGrid vertical={false} stroke={color('line')} />
      <XAxis
        dataKey="time"
        type="number"
        domain={domain}
        allowDataOverflow
        ticks={time.ticks}
        tickFormatter={time.format}
        tick={TICK}
        minTickGap={24}
        tickLine={false}
        stroke={color('line-strong')}
      />
      <YAxis
        domain={[ticks[0] ?? 0, ticks.at(-1) ?? 1]}
        ticks={ticks}
        interval={0}
        tickFormatter={format}
        tick={TICK}
        width={Math.max(48, 14 + 7.5 * Math.max(...ticks.map((tick) => format(tick).length)))}
        tickLine={false}
        axisLine={false}
      />
      {view.gaps.map(({ from, to }, index) => (
        <ReferenceArea
          key={index}
          x1={Date.parse(from)}
          x2={Date.parse(to)}
          fill={color('read')}
          fillOpacity={0.45}
          ifOverflow="hidden"
          className="chart-gap"
        />
      ))}
      {plot.bands.map((band, index) => (
        <Area
          key={index}
          dataKey={(row: Row) => valueOf(band.values, row)}
          stroke="none"
          fill={band.color}
          fillOpacity={0.16}
          {...STILL}
        />
      ))}
      {view.marks.map(({ at, kind, group }, index) => {
        const look = markLook(kind);
        return (
          <ReferenceLine
            key={`${at} ${group} ${index}`}
            x={Date.parse(at)}
            stroke={look.color}
            strokeOpacity={0.6}
            strokeDasharray="2 3"
            label={{ value: look.glyph, position: 'top', fill: look.color, fontSize: 11 }}
          />
        );
      })}
      {plot.traces.map(({ values, color, dash }, index) => (
        <Line
          key={index}
          dataKey={(row: Row) => valueOf(values, row)}
          stroke={color}
          strokeDasharray={dash}
          strokeWidth={2}
          {...STILL}
          activeDot={{ r: 3.5, stroke: 'none' }}
          dot={({ cx, cy, index: at }) => {
            // A point with no neighbour has no line to show it.
            const [before, own, after] = [at - 1, at, at + 1].map((i) => valueOf(values, rows[i]) !== null);
            return own && !before && !after ? <circle key={at} cx={cx} cy={cy} r={2.5} fill={color} /> : null;
          }}
        />
      ))}
      {ahead?.lines.map(({ color, from, to }) => (
        <ReferenceLine
          key={color}
          segment={[
            { x: rows.at(-2)?.time, y: from },
            { x: ahead.at, y: to },
          ]}
          stroke={color}
          strokeWidth={1.5}
          strokeDasharray="4 4"
        />
      ))}
      <Tooltip
        isAnimationActive={false}
        filterNull={false}
        cursor={{ stroke: color('line-strong') }}
        content={({ label }) => (
          <ChartTooltip view={view} plot={plot} point={rows.find((row) => row.time === label)?.point} />
        )}
      />
    </ComposedChart>
  );
}
