import type { Logger } from 'pino';
import type { Health } from '@/lib/api/clusters';
import { Failure, messageOf } from '@/lib/errors';
import type { Assessment } from '@/lib/offsets/assessment';
import { isoTime } from '@/lib/text/time';
import type { ClusterReader } from './reader';

/** Called after every attempt to scan, with null when it failed. The next scan waits for it. */
export type ScanListener = (assessment: Assessment | null) => void | Promise<void>;

/** Scans one cluster on an interval and publishes the result, so that viewers cost the cluster nothing. */
export class Collector {
  #latest: Assessment | null = null;
  #error: Health['error'] = null;
  #scanMs: number | null = null;
  #turn: Promise<void> = Promise.resolve();
  #queuedScan: Promise<void> | null = null;
  #timer: NodeJS.Timeout | undefined;
  #running = false;
  readonly #listeners = new Set<ScanListener>();

  constructor(
    private readonly reader: ClusterReader,
    private readonly intervalMs: number,
    private readonly log: Logger,
  ) {}

  /** The last good scan, however old; null before the first. */
  get latest(): Assessment | null {
    return this.#latest;
  }

  get health(): Health {
    const snapshot = this.#latest?.snapshot;
    const problems = snapshot?.problems ?? [];
    const withoutScan = this.#error ? 'unreachable' : 'starting';
    const withScan = this.#error ? 'stale' : problems.length > 0 ? 'partial' : 'ok';
    return {
      status: snapshot ? withScan : withoutScan,
      scannedAt: snapshot ? isoTime(snapshot.scannedAt) : null,
      scanMs: this.#scanMs,
      intervalMs: this.intervalMs,
      error: this.#error,
      problems,
    };
  }

  /** The last good scan. Waits for the first, and fails with the cause if there has been none. */
  async current(): Promise<Assessment> {
    if (!this.#latest && !this.#error) await this.#turn;
    if (this.#latest) return this.#latest;
    const { code, message } = this.#error ?? { code: 'not-scanned', message: 'No scan has finished yet.' };
    throw new Failure('unreachable', code, message);
  }

  onScan(listener: ScanListener): void {
    this.#listeners.add(listener);
  }

  start(): void {
    this.#running = true;
    void this.refresh();
  }

  /** Does not wait for a scan under way: closing the cluster's client ends that. */
  stop(): void {
    this.#running = false;
    clearTimeout(this.#timer);
  }

  /** Resolves after a scan that began after this call, as is needed to show a write. Never rejects. */
  refresh(): Promise<void> {
    this.#queuedScan ??= this.#inTurn(() => {
      this.#queuedScan = null;
      return this.#scan();
    });
    return this.#queuedScan;
  }

  /** Judges the last scan again without asking the cluster. Never rejects. */
  rejudge(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#latest) this.#latest = await this.reader.judge(this.#latest.snapshot);
    });
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    this.#turn = this.#turn
      .then(step)
      .catch((error: unknown) => this.log.error({ err: error }, 'collector failed'));
    return this.#turn;
  }

  async #scan(): Promise<void> {
    if (!this.#running) return;
    clearTimeout(this.#timer);
    const began = performance.now();
    const assessment = await this.#read(began);
    if (!this.#running) return;
    // A scan slower than the interval still leaves the brokers a pause.
    const pause = Math.max(this.intervalMs - (performance.now() - began), this.intervalMs / 4);
    this.#timer = setTimeout(() => void this.refresh(), pause);
    const outcomes = await Promise.allSettled(
      [...this.#listeners].map(async (listener) => listener(assessment)),
    );
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected') this.log.error({ err: outcome.reason }, 'could not act on a scan');
    }
  }

  async #read(began: number): Promise<Assessment | null> {
    try {
      this.#latest = await this.reader.read();
      this.#scanMs = Math.round(performance.now() - began);
      if (this.#error) this.log.info('scans work again');
      this.#error = null;
      return this.#latest;
    } catch (error) {
      const expected = error instanceof Failure;
      const message = messageOf(error);
      if (this.#running && message !== this.#error?.message) {
        this.log.warn(expected ? { cause: message } : { err: error }, 'scan failed');
      }
      this.#error = { code: expected ? error.code : 'scan-failed', message };
      return null;
    }
  }
}
