import { randomUUID } from 'node:crypto';
import type { Attempt } from '@/lib/resets/plan/plan';

export function anAttempt(rest: Partial<Attempt> = {}): Attempt {
  return {
    ...{ id: randomUUID(), at: '2026-03-04T09:00:00.000Z', by: 'ana', reason: null, note: null },
    ...{
      confirmed: true,
      acknowledged: false,
      assumeStopped: false,
      deadline: null,
      skipAtMost: 0n,
      ...rest,
    },
  };
}
