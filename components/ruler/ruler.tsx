import clsx from 'clsx';
import type { ReactNode } from 'react';
import { formatCount } from '@/lib/text/words';
import { describeRuler, layOut, type RulerOffsets, type StretchKind } from './geometry';

const STRETCHES: Record<StretchKind, { name: string; look: string }> = {
  lost: { name: 'lost', look: 'hatched text-danger' },
  read: { name: 'read', look: 'bg-read' },
  waiting: { name: 'waiting', look: 'bg-waiting' },
  uncommitted: { name: 'no valid commit', look: 'border border-dashed border-waiting' },
  beyond: { name: 'beyond the end', look: 'dotted text-danger' },
  unknown: { name: 'unknown', look: 'dotted text-line-strong' },
};

const COMMIT_MARK = 'h-4.5 w-0.5 bg-ink';
const LANDING_MARK = 'h-1.75 w-2.5 bg-warning [clip-path:polygon(0_0,100%_0,50%_100%)]';
const EDGE_MARK = 'top-2 h-4 w-px bg-muted';

interface RulerProps extends RulerOffsets {
  /** Names the marker, such as `latest starts at`. */
  markerLabel?: string;
  /** The commit could not be read, which is not the same as having none. */
  unknown?: boolean;
  className?: string;
}

/** One partition: what is lost, read and waiting, with marks for the commit, the log start and the end. */
export function Ruler({ markerLabel = 'Moves to', unknown, className, ...given }: RulerProps): ReactNode {
  const offsets = unknown ? { committed: null, logStart: null, end: null } : given;
  const layout = layOut(offsets);
  const landing = layout.marker === null ? '' : ` ${markerLabel} ${formatCount(given.marker ?? 0n)}.`;
  const description = describeRuler(offsets) + landing;
  return (
    <div
      role="img"
      aria-label={description}
      title={description}
      className={clsx('px-1.25 forced-color-adjust-none', className)}
    >
      <div className="relative h-7">
        <div className="absolute inset-x-0 top-2 h-3 bg-page" />
        {layout.stretches.map(({ kind, from, to }) => (
          <div
            key={kind}
            className={clsx('absolute top-2 h-3', STRETCHES[kind].look)}
            style={{ left: `${from}%`, width: `${to - from}%` }}
          />
        ))}
        <Mark at={layout.logStart} className={EDGE_MARK} />
        <Mark at={layout.end} className={EDGE_MARK} />
        <Mark at={layout.commit} className={clsx('top-1.25', COMMIT_MARK)} />
        <Mark at={layout.marker} className={clsx('-top-0.5 motion-safe:transition-[left]', LANDING_MARK)} />
      </div>
    </div>
  );
}

function Mark({ at, className }: { at: number | null; className: string }): ReactNode {
  return (
    at !== null && <div className={clsx('absolute -translate-x-1/2', className)} style={{ left: `${at}%` }} />
  );
}

interface RulerLegendProps {
  /** Kinds to explain besides lost, read and waiting. */
  also?: readonly StretchKind[];
  /** What the triangle marks, such as `where latest starts`. */
  marker?: string;
}

export function RulerLegend({ also = [], marker }: RulerLegendProps): ReactNode {
  const entries = [
    ...(['lost', 'read', 'waiting', ...also] as const).map((kind) => ({
      name: STRETCHES[kind].name,
      look: clsx('h-2.5 w-4.5 rounded-xs', STRETCHES[kind].look),
    })),
    { name: 'commit', look: COMMIT_MARK },
    ...(marker ? [{ name: marker, look: LANDING_MARK }] : []),
  ];
  return (
    <ul
      aria-label="Ruler legend"
      className="flex flex-wrap items-center gap-x-3.5 gap-y-1 text-xs text-muted"
    >
      {entries.map(({ name, look }) => (
        <li key={name} className="flex items-center gap-1.5">
          <span className={clsx('forced-color-adjust-none', look)} />
          {name}
        </li>
      ))}
    </ul>
  );
}
