import { readFileSync, statSync } from 'node:fs';
import { Failure, messageOf } from '@/lib/errors';
import { LIMITS, megabytes } from '@/lib/limits';

/** Reads a file that the user named, as UTF-8 with or without a byte order mark. */
export function readTextFile(path: string, mostBytes: number = LIMITS.requestBytes): string {
  try {
    if (statSync(path).size > mostBytes) {
      throw new Failure(
        'too-large',
        'file-too-large',
        `${path} is over the limit of ${megabytes(mostBytes)}.`,
      );
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      'bad-input',
      'unreadable-file',
      `Cannot read ${path} as UTF-8 text: ${messageOf(error)}`,
    );
  }
}
