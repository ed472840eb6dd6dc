import { holderOf, DutyLock, type LockSettings } from '@/lib/store/postgres-lock';
import type { Store } from '@/lib/store/store';

/** Time for the last holder to note what it had just delivered. */
const HAND_OVER_MS = 2_000;

/** The right to empty the stored outbox, which one replica has at a time. On SQLite it is always ours. */
export class SenderLock {
  readonly #lock: DutyLock | null;
  #takenAt = 0;

  constructor(
    private readonly store: Store,
    locks: LockSettings | null,
  ) {
    this.#lock = locks && new DutyLock('send alerts', locks);
  }

  get isOurs(): boolean {
    return !this.#lock || (this.#lock.certain && performance.now() - this.#takenAt >= HAND_OVER_MS);
  }

  /** Takes it if it is free. Calls must not overlap. */
  async claim(): Promise<void> {
    const lock = this.#lock;
    if (!lock || lock.session !== null || (await holderOf(this.store, lock.duty))) return;
    this.#takenAt = Infinity;
    await lock.take();
    this.#takenAt = performance.now();
  }

  async release(): Promise<void> {
    await this.#lock?.end();
  }
}
