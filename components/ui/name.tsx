import type { ReactNode } from 'react';
import { printable } from '@/lib/text/escapes';

/** An id that a client chose. It cannot hide characters, reorder the text around it, or be invisible. */
export function Name({ children }: { children: string }): ReactNode {
  return <bdi>{printable(children.trim() === children && children !== '' ? children : `"${children}"`)}</bdi>;
}
