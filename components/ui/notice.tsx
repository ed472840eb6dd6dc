import clsx from 'clsx';
import type { ReactNode } from 'react';
import { TONE_FILL, TONE_ICON, type Tone } from './tone';

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'accent', title, action, children }: NoticeProps): ReactNode {
  const Icon = TONE_ICON[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={clsx(
        'flex flex-wrap items-center gap-x-4 gap-y-2 rounded-xl border border-current/20 px-4 py-2.5',
        TONE_FILL[tone],
      )}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
        <div className="min-w-0 text-ink wrap-anywhere">
          {title && <div className="font-semibold">{title}</div>}
          {children}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 text-ink">{action}</div>}
    </div>
  );
}
