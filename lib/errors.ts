/** What went wrong, in the terms that decide an HTTP status and an exit status. */
export type FailureKind =
  'bad-input' | 'too-large' | 'unauthenticated' | 'forbidden' | 'not-found' | 'refused' | 'unreachable';

/** An expected failure. Its message is shown to the user, so it says what to do and holds no secret. */
export class Failure extends Error {
  override readonly name = 'Failure';

  constructor(
    readonly kind: FailureKind,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
