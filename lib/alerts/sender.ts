import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Receiver } from '@/lib/config/alerts';
import { messageOf } from '@/lib/errors';
import type { Alert } from './alert';
import type { AlertStore } from './table';
import { Outbox, unlessStoreFailed, type Backlog } from './outbox';
import { payload } from './payloads';
import type { SenderLock } from './sender-lock';

const MOST_IN_A_REQUEST = 100;
const REQUEST_TIMEOUT_MS = 10_000;
/** Slack takes one message a second. */
const PAUSE_MS = 1_000;
const LONGEST_BACKOFF_MS = 60_000;
const ALERTMANAGER_RENEWAL_MS = 60_000;

export interface SenderContext {
  alerts: AlertStore;
  senderLock: SenderLock;
  backlogs: readonly Backlog[];
  clusters: readonly string[];
  baseUrl: string;
  log: Logger;
}

/** Empties one receiver's outbox, in order, trying again for as long as it fails. */
export class Sender {
  #renewedAt = Date.now();
  readonly #outbox: Outbox;

  constructor(
    private readonly receiver: Receiver,
    private readonly context: SenderContext,
  ) {
    this.#outbox = new Outbox(receiver.name, context.alerts, context.senderLock, context.backlogs);
  }

  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        await this.#sendWaiting();
        failures = 0;
      } catch (error) {
        failures += 1;
        this.context.log.warn(
          { receiver: this.receiver.name, cause: messageOf(error) },
          'alerts not delivered',
        );
      }
      const pause = Math.min(PAUSE_MS * 2 ** failures, LONGEST_BACKOFF_MS);
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  async #sendWaiting(): Promise<void> {
    const { alerts, mayGo } = await this.#outbox.next(MOST_IN_A_REQUEST);
    const renews = this.receiver.type === 'alertmanager' && this.context.senderLock.isOurs;
    if (mayGo()) {
      await this.#post(alerts);
      await this.#outbox.accepted(alerts);
    } else if (renews && Date.now() - this.#renewedAt >= ALERTMANAGER_RENEWAL_MS) {
      await this.#renew().catch(unlessStoreFailed);
    }
  }

  /** Alertmanager forgets its alerts when it restarts. It does not notify again for those that it knows. */
  async #renew(): Promise<void> {
    for (const cluster of this.context.clusters) {
      const open = await this.context.alerts.open(cluster);
      const told = open.filter(({ notified }) => notified.includes(this.receiver.name));
      if (told.length > 0) await this.#post(told);
    }
    this.#renewedAt = Date.now();
  }

  async #post(alerts: readonly Alert[]): Promise<void> {
    const { type, url, authorization } = this.receiver;
    const address = type === 'alertmanager' ? url.replace(/(\/api\/v2\/alerts)?\/?$/, '/api/v2/alerts') : url;
    const response = await fetch(address, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
      body: JSON.stringify(payload(type, alerts, this.context.baseUrl, Date.now())),
      redirect: 'error',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    }).catch((error: Error) => {
      // The address is a secret, so only the kind of failure is passed on.
      throw new Error(
        `No answer (${(error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.name}).`,
      );
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`The answer was HTTP ${response.status}.`);
  }
}
