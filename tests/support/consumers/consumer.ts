import { inspect } from 'node:util';
import { eventually } from '../kafka';

/** What is left out stays at the client's own default. */
export interface ConsumerOptions {
  group: string;
  topics?: readonly string[];
  pattern?: string;
  /** Spelled as in Java; the other clients' drivers translate it. */
  policy?: string;
  isolation?: 'read_committed' | 'read_uncommitted';
  /** Java only. Manual assignment: the consumer never joins, so its group has no members. */
  assign?: readonly { topic: string; partition: number }[];
  /** Java only. `consumer` is KIP-848. */
  protocol?: 'classic' | 'consumer';
  /** Java only. Off unless set; when on, it commits twice a second and at `stop`. */
  autoCommit?: boolean;
  /** Java only. Any other consumer settings. */
  config?: Readonly<Record<string, string | number | boolean>>;
}

/** One line from a driver. Offsets are decimal strings. */
export interface ConsumerEvent {
  assigned?: string[];
  stopped?: boolean;
  crashed?: string;
  /** `orders-0`: the fields below are about it. */
  partition?: string;
  first?: string;
  last?: string;
  count?: number;
  idle?: boolean;
  position?: string;
  waiting?: boolean;
  error?: string;
}

export interface PartitionProgress {
  /** The offsets of the first and the latest record that it was handed. */
  first?: bigint;
  last?: bigint;
  count: number;
  /** It fetches without error, and had read nothing when it began to. */
  idle?: boolean;
  /** Where it idled, if the client tells. */
  position?: bigint;
  /** It has polled for a while and has no position. */
  waiting?: boolean;
  error?: string;
}

/** A real consumer that runs until it is stopped. */
export class RealConsumer {
  assignment: string[] = [];
  /** By `topic-partition`; a partition appears once the consumer has shown what it does there. */
  readonly progress: Record<string, PartitionProgress> = {};
  private stopped = false;
  private crash: string | undefined;

  constructor(private readonly requestStop: () => void) {}

  record({ partition, ...event }: ConsumerEvent): void {
    this.assignment = event.assigned ?? this.assignment;
    this.stopped ||= event.stopped === true;
    this.crash ??= event.crashed;
    if (partition === undefined) return;
    const progress = (this.progress[partition] ??= { count: 0 });
    progress.count += event.count ?? 0;
    if (event.first !== undefined) progress.first ??= BigInt(event.first);
    if (event.last !== undefined) progress.last = BigInt(event.last);
    if (event.position !== undefined) progress.position ??= BigInt(event.position);
    if (event.error !== undefined) progress.error ??= event.error;
    if (event.idle) progress.idle = true;
    if (event.waiting) progress.waiting = true;
  }

  async until(condition: () => boolean): Promise<void> {
    await eventually(() => condition() || this.crash !== undefined).catch(() => undefined);
    if (condition()) return;
    const { crash = 'timed out', assignment, progress } = this;
    throw new Error(`The consumer did not get there: ${inspect({ crash, assignment, progress })}`);
  }

  /** Resolves once it holds at least one partition. */
  joined(): Promise<void> {
    return this.until(() => this.assignment.length > 0);
  }

  /** Leaves the group cleanly. */
  async stop(): Promise<void> {
    if (!this.stopped) this.requestStop();
    await eventually(() => this.stopped);
  }
}
