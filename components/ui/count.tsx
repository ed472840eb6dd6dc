'use client';

import clsx from 'clsx';
import type { ClipboardEvent, ReactNode } from 'react';
import { formatCount } from '@/lib/text/words';

interface CountProps {
  value: bigint | number | null;
  /** Stands for null: a dash by default, or words such as `unknown` and `no commit`. */
  absent?: string;
  /** The total leaves out something unknown. */
  partial?: boolean;
  className?: string;
}

/** Grouped digits. One click selects the number, and copying it gives the digits alone. */
export function Count({ value, absent = '–', partial = false, className }: CountProps): ReactNode {
  if (value === null) return <span className="text-muted">{partial ? 'unknown' : absent}</span>;

  function copyDigits(event: ClipboardEvent): void {
    if (getSelection()?.toString().trim() !== event.currentTarget.textContent) return;
    event.clipboardData.setData('text/plain', String(value));
    event.preventDefault();
  }

  return (
    <>
      {partial && (
        <span
          title="Leaves out partitions that could not be read"
          className="mr-1.5 text-xs font-medium  text-warning"
        >
          partial{' '}
        </span>
      )}
      <data
        value={String(value)}
        title={String(value)}
        onCopy={copyDigits}
        className={clsx('tabular-nums select-all', className)}
      >
        {formatCount(value)}
      </data>
    </>
  );
}
