import { Failure } from '@/lib/errors';

const STATES = {
  down: 'is down',
  full: 'is full',
  unwritable: 'takes no writes',
  /** These two concern one statement, and say nothing of the next. */
  slow: 'is busy',
  damaged: 'is damaged',
};

/** The database cannot do its part just now. Any other error from it is a fault of ours. */
export class StoreFailure extends Failure {
  constructor(
    readonly trouble: keyof typeof STATES,
    readonly reason: string,
  ) {
    super(
      'unreachable',
      'store-unavailable',
      `The database ${STATES[trouble]}: ${reason.replace(/\.$/, '')}.`,
    );
  }
}

export function isDamage(error: unknown): error is StoreFailure {
  return error instanceof StoreFailure && error.trouble === 'damaged';
}
