import clsx from 'clsx';
import { LoaderCircle } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  primary: 'border-accent bg-accent text-on-accent hover:brightness-110',
  secondary: 'bg-surface hover:border-line-strong hover:bg-subtle',
  danger: 'border-danger bg-danger text-on-accent hover:brightness-110',
  ghost: 'border-transparent text-muted hover:bg-subtle hover:text-ink',
} as const;

const SIZES = { sm: 'h-7 px-2 text-xs', md: 'h-8.5 px-3', lg: 'min-h-10 px-4', icon: 'size-7' } as const;

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

export function buttonClass({ variant = 'secondary', size = 'md', className }: ButtonLook = {}): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg border font-medium',
    'disabled:cursor-not-allowed disabled:opacity-50 [&>svg]:size-4 [&>svg]:shrink-0',
    size !== 'lg' && 'whitespace-nowrap',
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

type ButtonProps = ComponentProps<'button'> & ButtonLook & { busy?: boolean };

export function Button({
  variant,
  size,
  className,
  busy,
  disabled,
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={buttonClass({ variant, size, className })}
      disabled={busy || disabled}
      aria-busy={busy}
      {...props}
    >
      {busy && <LoaderCircle aria-hidden className="motion-safe:animate-spin" />}
      {children}
    </button>
  );
}
