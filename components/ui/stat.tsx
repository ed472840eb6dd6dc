import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CARD } from './card';
import { TONE_TEXT, type Tone } from './tone';

interface StatProps {
  label: string;
  children: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
}

export function Stat({ label, children, hint, tone = 'neutral' }: StatProps): ReactNode {
  return (
    <div role="group" aria-label={label} className={clsx(CARD, 'min-w-0 px-4 py-3')}>
      <div className="text-xs text-muted">{label}</div>
      <div className={clsx('text-[1.375rem]/8 font-bold wrap-anywhere', TONE_TEXT[tone])}>{children}</div>
      {hint && <div className="text-xs text-muted wrap-anywhere">{hint}</div>}
    </div>
  );
}

/** Equal cards in one row, or two columns on a phone. */
export function StatRow({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-3 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
      {children}
    </div>
  );
}
