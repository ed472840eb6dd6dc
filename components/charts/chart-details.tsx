'use client';

import { useState, type ReactNode } from 'react';
import { DataTable, type Column } from '@/components/ui/data-table';
import { PageLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import { Time } from '@/components/ui/time';
import type { HistoryView } from '@/lib/monitor/history/schemas';
import { formatDuration, formatUtc } from '@/lib/text/time';
import { compare } from '@/lib/text/words';
import type { Plot } from './plot';

interface DetailsProps {
  view: HistoryView;
  plot: Plot;
  /** The marks are of several groups, so each says whose it is. */
  named: boolean;
}

/** All that the chart shows, as text. */
export function ChartDetails({ view, plot, named }: DetailsProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="text-xs" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="w-fit cursor-pointer text-muted hover:text-ink">Events and samples</summary>
      {open && (
        <div className="mt-2 flex flex-col gap-3">
          <Events view={view} named={named} />
          <Samples view={view} plot={plot} />
        </div>
      )}
    </details>
  );
}

function Events({ view, named }: Omit<DetailsProps, 'plot'>): ReactNode {
  const gaps = view.gaps.map(({ from, to }) => {
    const message = `No scans for ${formatDuration(Date.parse(to) - Date.parse(from))}, until ${formatUtc(to)}.`;
    return { at: from, message, group: null, plan: null };
  });
  const events = [...view.marks, ...gaps].sort((a, b) => compare(b.at, a.at));
  if (events.length === 0) return <p className="text-muted">No event in this range.</p>;
  return (
    <ul aria-label="Events" tabIndex={0} className="flex max-h-48 flex-col gap-1 overflow-auto wrap-anywhere">
      {events.map(({ at, message, group, plan }, index) => (
        <li key={index}>
          <span className="mr-2 text-muted">
            <Time value={at} />
          </span>{' '}
          {named && group !== null && (
            <>
              <Name>{group}</Name>:{' '}
            </>
          )}
          {message}{' '}
          {plan && (
            <PageLink page="/plan" params={{ id: plan }} className="link">
              See the plan
            </PageLink>
          )}
        </li>
      ))}
    </ul>
  );
}

function Samples({ view, plot }: Omit<DetailsProps, 'named'>): ReactNode {
  const rows = view.points.map(({ at }, point) => ({ at, point })).reverse();
  const columns: Column<(typeof rows)[number]>[] = [
    { header: 'Time', width: 190, grow: true, cell: ({ at }) => <Time value={at} /> },
    ...plot.traces.map(({ label, words }) => ({
      header: label,
      numeric: true,
      width: 30 + 8 * Math.max(12, ...words.map((word) => word.length)),
      cell: ({ point }: { point: number }) => words[point],
    })),
  ];
  return <DataTable label="Samples" columns={columns} rows={rows} rowKey={({ at }) => at} />;
}
