import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

export const CARD = 'rounded-xl border bg-surface';

export function Card({ className, flush, ...props }: ComponentProps<'div'> & { flush?: boolean }): ReactNode {
  return <div className={clsx(CARD, 'min-w-0', !flush && 'px-4 py-3.5', className)} {...props} />;
}
