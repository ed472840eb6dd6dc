import type { FailureKind } from '@/lib/errors';

export const EXIT = { done: 0, refused: 1, badInput: 2, unreachable: 3 } as const;

export const EXIT_FOR_FAILURE: Record<FailureKind, number> = {
  'bad-input': EXIT.badInput,
  'too-large': EXIT.badInput,
  'not-found': EXIT.badInput,
  unauthenticated: EXIT.refused,
  forbidden: EXIT.refused,
  refused: EXIT.refused,
  unreachable: EXIT.unreachable,
};
