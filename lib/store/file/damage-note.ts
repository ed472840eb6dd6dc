import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '@/lib/errors';
import { isoTime } from '@/lib/text/time';
import type { Trouble } from '../trouble';

const NOTE_NAME = 'DAMAGE.txt';
const MOST_LINES_SHOWN = 3;

/** What the store has lost, a line for each time. It lies beside the store, and is reported until someone deletes it. */
export class DamageNote {
  readonly #path: string;
  readonly #unsaved: string[] = [];

  constructor(file: string) {
    this.#path = join(dirname(file), NOTE_NAME);
  }

  add(message: string): void {
    const line = `${isoTime(Date.now())} ${message}`;
    try {
      appendFileSync(this.#path, `${line}\n`, { flush: true });
    } catch {
      this.#unsaved.push(line);
    }
  }

  trouble(): Trouble | null {
    const lines = [...this.#saved(), ...this.#unsaved].filter((line) => line.trim() !== '');
    if (lines.length === 0) return null;
    const shown = lines.slice(-MOST_LINES_SHOWN).map((line) => line.replace(/^\d\S+Z /, ''));
    return {
      status: 'damaged',
      message: `${shown.join(' ')} To clear this notice, delete ${NOTE_NAME} in the data directory.`,
      since: Date.parse(lines[0]?.split(' ')[0] ?? '') || 0,
    };
  }

  #saved(): string[] {
    try {
      return existsSync(this.#path) ? readFileSync(this.#path, 'utf8').split('\n') : [];
    } catch (error) {
      return [`Damage is on record, but ${NOTE_NAME} cannot be read: ${messageOf(error)}.`];
    }
  }
}
