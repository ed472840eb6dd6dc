'use client';

import clsx from 'clsx';
import { useId, type ReactNode } from 'react';

interface SegmentedProps<Value extends string> {
  /** For screen readers. */
  label: string;
  options: readonly { value: Value; label: ReactNode; disabled?: boolean }[];
  value: Value;
  onChange: (value: Value) => void;
  size?: 'sm' | 'md';
}

/** Radio buttons drawn as one bar, so the arrow keys move through them. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  const { label, options, value, onChange, size = 'md' } = props;
  const name = useId();
  return (
    <div
      role="radiogroup"
      aria-label={label}
      className="inline-flex max-w-full flex-wrap overflow-hidden rounded-lg border bg-surface"
    >
      {options.map((option) => (
        <label
          key={option.value}
          className={clsx(
            'relative flex items-center gap-1 px-2 font-medium max-sm:text-xs sm:px-3 whitespace-nowrap text-muted hover:text-ink',
            'has-checked:bg-accent-soft has-checked:text-accent has-disabled:opacity-50',
            'outline-accent -outline-offset-2 has-focus-visible:rounded-lg has-focus-visible:outline-2',
            size === 'sm' ? 'h-7 text-xs' : 'h-8',
          )}
        >
          <input
            type="radio"
            name={name}
            className="absolute inset-0 size-full cursor-pointer opacity-0 disabled:cursor-not-allowed"
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}
