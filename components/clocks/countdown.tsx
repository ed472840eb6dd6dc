'use client';

import type { ReactNode } from 'react';
import { useNow } from '@/components/ui/time';
import { formatDuration, formatUtc } from '@/lib/text/time';

interface CountdownProps {
  to: string;
  /** The word before the time that is left. */
  lead?: string;
  /** Shown once the time has come. */
  due: string;
}

/** `in 42 m`, ticking. */
export function Countdown({ to, lead = 'in', due }: CountdownProps): ReactNode {
  const leftMs = Date.parse(to) - useNow();
  // Seconds ticking beside ten minutes or more would only make the page restless.
  const shownMs = leftMs >= 600_000 ? leftMs - (leftMs % 60_000) : leftMs;
  return (
    <time dateTime={to} title={formatUtc(to)} className="tabular-nums">
      {leftMs < 1000 ? due : `${lead} ${formatDuration(shownMs)}`}
    </time>
  );
}
