import type { ReactNode } from 'react';
import { Name } from '@/components/ui/name';
import type { HistoryView } from '@/lib/monitor/history/schemas';
import { markLook } from './mark-look';
import type { Plot, Stroke } from './plot';

export function StrokeKey({ color, dash }: Stroke): ReactNode {
  return (
    <svg aria-hidden width={18} height={4} className="shrink-0">
      <line x2={18} y1={2} y2={2} stroke={color} strokeWidth={2} strokeDasharray={dash} />
    </svg>
  );
}

/** Names each line, with its latest value, and the marks and gaps that are in view. */
export function ChartLegend({ view, plot }: { view: HistoryView; plot: Plot }): ReactNode {
  const looks = new Set(view.marks.map(({ kind }) => markLook(kind)));
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {plot.traces.map((trace, index) => (
        <li key={index} className="flex max-w-full items-center gap-1.5">
          <StrokeKey {...trace} />
          <span className="truncate">
            <Name>{trace.label}</Name>
          </span>{' '}
          <span className="font-medium whitespace-nowrap text-ink tabular-nums">{trace.words.at(-1)}</span>
        </li>
      ))}
      {[...looks].map(({ glyph, color, label }) => (
        <li key={label}>
          <span aria-hidden style={{ color }}>
            {glyph}
          </span>{' '}
          {label}
        </li>
      ))}
      {view.gaps.length > 0 && (
        <li className="flex items-center gap-1.5">
          <span aria-hidden className="size-3 rounded-sm bg-read/60" /> no scans
        </li>
      )}
      <li className="ml-auto">Times in UTC</li>
    </ul>
  );
}
