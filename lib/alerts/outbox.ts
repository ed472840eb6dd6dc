import type { Alert, TrackedAlert } from './alert';
import { deliveryId, type AlertStore, type Delivery } from './table';
import { StoreFailure } from '@/lib/store/failure';
import { batches } from '@/lib/collections';
import type { SenderLock } from './sender-lock';

/** Changes that the database has not taken. Their notifications are sent all the same, from memory. */
export class Backlog {
  readonly alerts = new Map<string, TrackedAlert>();
  deliveries: Delivery[] = [];

  /** `stands` is false once another replica may be raising the same alerts. */
  constructor(readonly stands: () => boolean) {}

  add(alerts: readonly TrackedAlert[], deliveries: readonly Delivery[]): void {
    for (const alert of alerts) this.alerts.set(alert.id, alert);
    this.deliveries = this.deliveries.concat(deliveries);
  }

  clear(): void {
    this.alerts.clear();
    this.deliveries = [];
  }
}

export interface Batch {
  alerts: Alert[];
  /** Asked at the last moment, since a process can be frozen between any two steps. */
  mayGo(): boolean;
}

/** What one receiver has not been told yet, from the database and from memory. */
export class Outbox {
  /** Accepted by the receiver, and perhaps still stored. */
  readonly #accepted = new Map<string, Alert>();

  constructor(
    private readonly receiver: string,
    private readonly stored: AlertStore,
    private readonly senderLock: SenderLock,
    private readonly backlogs: readonly Backlog[],
  ) {}

  /** Oldest first. */
  async next(limit: number): Promise<Batch> {
    const { receiver, senderLock } = this;
    try {
      await this.#forgetAccepted().catch(unlessStoreFailed);
      const stored = senderLock.isOurs
        ? await this.stored.waiting(receiver, limit + this.#accepted.size)
        : [];
      const alerts = stored.filter((alert) => !this.#accepted.has(deliveryId({ receiver, alert })));
      if (alerts.length > 0) return { alerts: alerts.slice(0, limit), mayGo: () => senderLock.isOurs };
    } catch (error) {
      unlessStoreFailed(error);
    }
    for (const backlog of this.backlogs) {
      const alerts = backlog.deliveries.filter((to) => to.receiver === receiver).map(({ alert }) => alert);
      if (alerts.length > 0 && backlog.stands())
        return { alerts: alerts.slice(0, limit), mayGo: backlog.stands };
    }
    return { alerts: [], mayGo: () => false };
  }

  async accepted(alerts: readonly Alert[]): Promise<void> {
    const { receiver } = this;
    for (const alert of alerts) {
      // An opening that the database could not show us must not follow its clearing.
      for (const told of [alert, { ...alert, clearedAt: null }])
        this.#accepted.set(deliveryId({ receiver, alert: told }), told);
    }
    for (const backlog of this.backlogs)
      backlog.deliveries = backlog.deliveries.filter((delivery) => !this.#accepted.has(deliveryId(delivery)));
    await this.#forgetAccepted().catch(unlessStoreFailed);
  }

  async #forgetAccepted(): Promise<void> {
    for (const batch of batches([...this.#accepted])) {
      await this.stored.delivered(
        this.receiver,
        batch.map(([, alert]) => alert),
      );
      for (const [id] of batch) this.#accepted.delete(id);
    }
  }
}

/** Health and the log tell of the database already. */
export function unlessStoreFailed(error: unknown): void {
  if (!(error instanceof StoreFailure)) throw error;
}
