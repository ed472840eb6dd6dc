import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Time } from '@/components/ui/time';
import type { Change } from '@/lib/resets/plan/view';
import { formatCount } from '@/lib/text/words';

const RESULTS = {
  written: { tone: 'good', label: 'Written' },
  'not-written': { tone: 'danger', label: 'Not written' },
  unknown: { tone: 'warning', label: 'Not confirmed' },
} as const;

function offsetWords(offset: bigint | null): string {
  return offset === null ? 'no commit' : formatCount(offset);
}

/** What the change does to one partition, and what became of it. */
export function ChangeNotes({ change, isReadBack }: { change: Change; isReadBack: boolean }): ReactNode {
  const { skips, replays, notes, result, readBack, error, previewedTo } = change;
  const takesEffect = result !== 'not-written';
  return (
    <div className="flex flex-col items-start text-xs text-muted">
      <div className="flex flex-wrap items-center gap-x-2 font-medium text-warning">
        {result && (
          <Badge icon tone={RESULTS[result].tone}>
            {RESULTS[result].label}
          </Badge>
        )}
        {takesEffect && Boolean(skips) && <span>skips {offsetWords(skips)}</span>}
        {takesEffect && Boolean(replays) && <span>replays {offsetWords(replays)}</span>}
      </div>
      {error && <span className="text-danger">{error}</span>}
      {isReadBack && result !== 'written' && <span>Last seen: {offsetWords(readBack)}</span>}
      {previewedTo !== null && <span>Previewed as {formatCount(previewedTo)}</span>}
      {notes.map(({ code, message }) => (
        <span key={code}>{message}</span>
      ))}
    </div>
  );
}

export function RecordTimes({ change }: { change: Change }): ReactNode {
  const times = [
    ['old', change.fromTime],
    ['new', change.toTime],
  ] as const;
  return times.map(([label, time]) => (
    <div key={label} className="text-xs/4 text-muted">
      <span className="inline-block w-7">{label}</span> {time ? <Time value={time} /> : '–'}
    </div>
  ));
}
