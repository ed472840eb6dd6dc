import type { ReactNode } from 'react';
import { Name } from '@/components/ui/name';
import type { HistoryView } from '@/lib/monitor/history/schemas';
import { formatUtc } from '@/lib/text/time';
import { counted } from '@/lib/text/words';
import { StrokeKey } from './chart-legend';
import { markLook } from './mark-look';
import type { Plot } from './plot';

const MOST_MARKS = 3;

export function ChartTooltip({
  view,
  plot,
  point,
}: {
  view: HistoryView;
  plot: Plot;
  point?: number;
}): ReactNode {
  const shown = point === undefined ? undefined : view.points[point];
  if (point === undefined || !shown) return null;
  const before = view.points[point - 1]?.at ?? view.from;
  const marks = view.marks.filter(({ at }) => before < at && at <= shown.at).slice(-MOST_MARKS);
  const only = shown.groups.length === 1 ? shown.groups[0] : undefined;
  return (
    <div
      role="status"
      className="flex max-w-64 flex-col gap-1 rounded-lg border bg-surface px-2.5 py-2 text-xs shadow-md"
    >
      <p className="font-semibold">{formatUtc(shown.at)}</p>
      {plot.traces.map((trace, index) => (
        <p key={index} className="flex items-center gap-1.5">
          <StrokeKey {...trace} />
          <span className="truncate text-muted">
            <Name>{trace.label}</Name>
          </span>
          <span className="ml-auto pl-2 font-medium whitespace-nowrap">{trace.words[point]}</span>
        </p>
      ))}
      {only?.state && (
        <p className="text-muted">
          {only.state}, {counted(only.members ?? 0, 'member')}
        </p>
      )}
      {marks.map(({ kind, message }, index) => (
        <p key={index} className="wrap-anywhere">
          <span style={{ color: markLook(kind).color }}>{markLook(kind).glyph}</span> {message}
        </p>
      ))}
    </div>
  );
}
