'use client';

import { useId, type ReactNode } from 'react';

interface PageHeaderProps {
  title: ReactNode;
  /** A link to where this page belongs, shown above the title. */
  parent?: ReactNode;
  /** Badges and short facts beside the title. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, parent, children, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-80">
        {parent && (
          <div className="text-xs text-muted wrap-anywhere">
            {parent} <span aria-hidden>›</span>
          </div>
        )}
        <div className="flex min-h-8.5 flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
          <h1 className="min-w-0 text-[1.375rem]/7 font-bold tracking-tight text-ink wrap-anywhere">
            {title}
          </h1>
          {children}
        </div>
      </div>
      {actions && <div className="flex flex-wrap gap-2 empty:hidden">{actions}</div>}
    </div>
  );
}

interface SectionProps {
  title: ReactNode;
  /** Filters and short facts beside the title. */
  controls?: ReactNode;
  /** At the far end of the title's row, such as a legend. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, controls, aside, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="mt-1 flex min-w-0 flex-col gap-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <h2 id={id} className="min-w-0 font-semibold wrap-anywhere">
          {title}
        </h2>
        {controls}
        {aside && <div className="flex flex-wrap items-center gap-2 md:ml-auto">{aside}</div>}
      </div>
      {children}
    </section>
  );
}
