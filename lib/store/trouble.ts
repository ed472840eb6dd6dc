import { HOUR_MS } from '@/lib/text/time';
import type { StoreFailure } from './failure';

/** A damaged row may be read only now and then, and does not mend in between. */
const DAMAGE_LINGERS_MS = HOUR_MS;

export interface Trouble {
  status: Exclude<StoreFailure['trouble'], 'slow'>;
  message: string;
  since: number;
}

type Seen = Trouble & { at: number };

function ifRecent(seen: Seen | null, lingerMs: number): Seen | null {
  return seen && Date.now() - seen.at <= lingerMs ? seen : null;
}

/** What the driver has lately seen of the database. */
export class StoreMonitor {
  #down: Trouble | null = null;
  #refusal: Seen | null = null;
  #damage: Seen | null = null;
  #recordedLoss: () => Trouble | null = () => null;

  get down(): Trouble | null {
    return this.#down;
  }

  /** A full database still takes the odd small write, so a refusal counts until it is `lingerMs` old. */
  trouble(lingerMs: number): Trouble | null {
    this.#refusal = ifRecent(this.#refusal, lingerMs);
    this.#damage = ifRecent(this.#damage, DAMAGE_LINGERS_MS);
    return this.#down ?? this.#refusal ?? this.#damage ?? this.#recordedLoss();
  }

  /** Adds a loss that is on record outside this process, and counts for as long as it is. */
  watchForLoss(recordedLoss: () => Trouble | null): void {
    this.#recordedLoss = recordedLoss;
  }

  answered(): void {
    this.#down = null;
  }

  repaired(): void {
    this.#damage = null;
  }

  failed({ trouble: status, message }: StoreFailure): void {
    if (status === 'slow') return;
    const at = Date.now();
    const after = (last: Trouble | null): Seen => ({ status, message, since: last?.since ?? at, at });
    if (status === 'down') this.#down = after(this.#down);
    else if (status === 'damaged') this.#damage = after(this.#damage);
    else this.#refusal = after(this.#refusal);
  }
}
