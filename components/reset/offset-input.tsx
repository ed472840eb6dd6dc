'use client';

import clsx from 'clsx';
import { Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/field';
import type { Change } from '@/lib/resets/plan/view';
import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import { formatCount } from '@/lib/text/words';
import { editKey } from './form';
import { readOffset } from './typed-values';

export interface Editing {
  edits: ReadonlyMap<string, string>;
  /** The preview does not hold the edits yet. */
  outdated: boolean;
  /** Null gives the partition back to the plan's target. */
  onEdit: (partition: TopicPartition, typed: string | null) => void;
}

/** At rest it shows what will be written, which differs from what was typed if that is outside the log. */
export function OffsetInput({ change, editing }: { change: Change; editing: Editing }): ReactNode {
  const typed = editing.edits.get(editKey(change));
  const invalid = typed !== undefined && readOffset(typed).problem !== undefined;
  const planned = change.to === null ? '' : formatCount(change.to);
  const [typing, setTyping] = useState(false);
  const name = partitionName(change);
  return (
    <div className="-my-0.5 flex items-center gap-0.5">
      <Input
        aria-label={`New offset of ${name}`}
        aria-invalid={invalid}
        inputMode="numeric"
        placeholder="no commit"
        className={clsx(
          'h-7! w-full text-right tabular-nums -outline-offset-2!',
          typed !== undefined && 'font-semibold',
        )}
        value={typed !== undefined && (typing || invalid || editing.outdated) ? typed : planned}
        onChange={(event) => {
          setTyping(true);
          editing.onEdit(change, event.target.value);
        }}
        onKeyDown={(event) => event.key === 'Enter' && setTyping(false)}
        onBlur={() => {
          setTyping(false);
          if (typed === '') editing.onEdit(change, null);
        }}
      />
      {typed !== undefined && (
        <Button
          variant="ghost"
          size="icon"
          className="-mr-2.5"
          aria-label={`Discard the edit of ${name}`}
          onClick={() => editing.onEdit(change, null)}
        >
          <Undo2 aria-hidden />
        </Button>
      )}
    </div>
  );
}
