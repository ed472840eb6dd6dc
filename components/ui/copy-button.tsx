'use client';

import { Check, Copy, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { Button, type ButtonLook } from './button';

const ICONS = { ready: Copy, copied: Check, failed: X } as const;
const OUTCOMES = { ready: '', copied: 'Copied', failed: 'The browser refused to copy' } as const;

interface CopyButtonProps extends ButtonLook {
  text: string;
  /** With `size="icon"` it is for screen readers and the tooltip only. */
  label: string;
}

export function CopyButton({ text, label, ...look }: CopyButtonProps): ReactNode {
  const [state, setState] = useState<keyof typeof ICONS>('ready');
  useEffect(() => {
    if (state === 'ready') return;
    const timer = setTimeout(() => setState('ready'), 2000);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setState('copied');
    } catch {
      setState('failed');
    }
  }

  const Icon = ICONS[state];
  return (
    <Button {...look} aria-label={label} title={OUTCOMES[state] || label} onClick={() => void copy()}>
      <Icon aria-hidden />
      {look.size !== 'icon' && label}
      <span aria-live="polite" className="sr-only">
        {OUTCOMES[state]}
      </span>
    </Button>
  );
}

/** A command or a piece of configuration to copy. */
export function CodeBlock({ children, label = 'Copy' }: { children: string; label?: string }): ReactNode {
  return (
    <div className="relative flex items-start gap-2 rounded-lg bg-subtle py-1 pr-1 pl-3">
      <pre className="min-w-0 flex-1 py-1.25 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
        {children}
      </pre>
      <CopyButton text={children} label={label} variant="ghost" size="icon" />
    </div>
  );
}
