import type { Retention, Snapshot, TopicPartition, TopicState } from '@/lib/model/snapshot';
import type { TimeLag } from './clocks';
import { MOST_TRAILING_MARKERS, RecordTimes, type Fetched } from './record-times';
import type { Thresholds } from './thresholds';

const CAUGHT_UP: TimeLag = { ms: 0, minMs: 0, maxMs: 0 };
const ACCURACY = 0.05;
/** Beyond one scan, a timestamp this far in the future is not just a clock that is a little off. */
const CLOCK_SLACK_MS = 5000;
/** Over fewer offsets, a log's growth says more about when we looked than about its records. */
const FEWEST_OFFSETS_SIZED = 100n;

function onlyMarkersBefore(to: bigint, fetched: Fetched | undefined): boolean {
  return fetched !== undefined && fetched.offset >= to;
}

function surelyRecords(from: bigint, to: bigint, fetched: Fetched | undefined): boolean {
  if (onlyMarkersBefore(to, fetched)) return false;
  return (fetched !== undefined && fetched.time !== null) || to - from > MOST_TRAILING_MARKERS;
}

/** One partition at one scan, with what earlier scans and probes have shown of it. */
export class ProbedLog implements TopicPartition {
  readonly topic: string;
  readonly topicId: string | null;
  readonly retention: Retention | null;
  /** The scan before this one. */
  readonly previous: { seenAt: number; end: bigint } | null = null;
  /** Offsets a millisecond, averaged over the trend window. */
  readonly writeRate: number | null = null;
  /** Records before this offset reach their retention within the warning's horizon. */
  riskEdge: bigint | null = null;
  /** The bytes that an offset takes, on the high side. */
  bytesPerOffset: number | null = null;
  readonly #watchedMs: number = 0;
  #times: RecordTimes | undefined;
  /** The offsets that may have come from a producer whose clock is ahead. */
  #ahead: { from: bigint; to: bigint } | null = null;
  #sized: { bytes: number; end: bigint; growth: number | null; lastBytes: number } | null = null;

  constructor(
    topic: TopicState,
    readonly partition: number,
    readonly logStart: bigint,
    readonly end: bigint,
    readonly seenAt: number,
    private readonly thresholds: Thresholds,
    before: ProbedLog | undefined,
  ) {
    [this.topic, this.topicId, this.retention] = [topic.name, topic.id, topic.retention];
    // In a recreated or truncated log, the same offsets are other records.
    if (before?.topicId !== topic.id || end < before.end || seenAt <= before.seenAt) return;
    const elapsed = seenAt - before.seenAt;
    this.previous = { seenAt: before.seenAt, end: before.end };
    this.#watchedMs = Math.min(before.#watchedMs + elapsed, thresholds.trendWindow);
    const weight = Math.min(1, elapsed / this.#watchedMs);
    this.writeRate = (1 - weight) * (before.writeRate ?? 0) + (weight * Number(end - before.end)) / elapsed;
    [this.#times, this.#sized, this.#ahead] = [before.#times, before.#sized, before.#ahead];
  }

  get times(): RecordTimes {
    return (this.#times ??= new RecordTimes());
  }

  /** The size on disk is local and has gaps on a tiered or compacted log, so there only its growth counts. */
  observeSize(bytes: number): void {
    const { logStart, end, retention } = this;
    if (!this.#sized || bytes < this.#sized.lastBytes) {
      this.#sized = { bytes, end, growth: this.#sized?.growth ?? null, lastBytes: bytes };
    }
    const sized = this.#sized;
    sized.lastBytes = bytes;
    if (end - sized.end >= FEWEST_OFFSETS_SIZED)
      sized.growth = (bytes - sized.bytes) / Number(end - sized.end);
    const whole = !retention?.tiered && !retention?.compacts && end > logStart;
    this.bytesPerOffset = Math.max(whole ? bytes / Number(end - logStart) : 0, sized.growth ?? 0) || null;
  }

  /** Comes before this scan's probes, which must not change what the last scan's viewers see. */
  keepFor(offsets: readonly number[]): void {
    this.#times = offsets.length === 0 ? undefined : this.#times?.keptFor(offsets);
  }

  firstUnread(committed: bigint): bigint {
    return committed < this.logStart ? this.logStart : committed;
  }

  holdsNoRecord(from: bigint, to: bigint): boolean {
    return from >= to || onlyMarkersBefore(to, this.#fetchedAt(from));
  }

  /** Unlike a longer stretch, which retention may have emptied while we asked. */
  heldOnlyMarkers(from: bigint, to: bigint): boolean {
    return to - from <= MOST_TRAILING_MARKERS && this.holdsNoRecord(from, to);
  }

  /** False where all that lies between may be transaction markers. */
  holdsRecords(from: bigint, to: bigint): boolean {
    return from < to && surelyRecords(from, to, this.#fetchedAt(from));
  }

  observeTimestamp(offset: bigint, time: number): void {
    if (offset >= this.end || time <= this.seenAt + this.thresholds.intervalMs + CLOCK_SLACK_MS) return;
    const from = this.#ahead && this.#ahead.from < offset ? this.#ahead.from : offset;
    this.#ahead = { from, to: this.end };
  }

  isStampedAhead(offset: bigint): boolean {
    return this.#ahead !== null && offset < this.#ahead.to && offset >= this.#ahead.from;
  }

  /** A timestamp that was once in the future says only that the record is at least so old. */
  timeLag(committed: bigint): TimeLag | null {
    const age = this.ageByTimestamp(committed);
    if (!age || age === CAUGHT_UP || this.#ahead === null) return age;
    const offset = this.firstUnread(committed);
    if (!this.isStampedAhead(offset)) return age;
    if (this.previous && offset >= this.previous.end) return this.#between(this.previous.seenAt, null);
    return age.minMs > 0 ? { ms: null, minMs: age.minMs, maxMs: null } : null;
  }

  /** The age that retention goes by. */
  ageByTimestamp(committed: bigint): TimeLag | null {
    if (committed > this.end) return null;
    const offset = this.firstUnread(committed);
    const at = Number(offset);
    const fetched = this.#times?.fetched(at);
    if (offset >= this.end || onlyMarkersBefore(this.end, fetched)) return CAUGHT_UP;
    if (fetched && fetched.time !== null) return this.#between(fetched.time, fetched.time);

    const gaps = this.retention?.compacts ?? true;
    const bounds = this.#times?.marks.bracket(at, gaps);
    const sure = surelyRecords(offset, this.end, fetched) ? (this.#times?.pastDoubt(at) ?? at) : null;
    const surely = sure === at ? bounds : sure === null ? undefined : this.#times?.marks.bracket(sure, gaps);
    const until = surely?.until ?? null;
    // What arrived since the last scan needs no probe, unless one has shown that it carries an older time.
    const arrived = this.previous && offset >= this.previous.end ? this.previous.seenAt : null;
    const from = bounds?.from ?? (arrived !== null && arrived <= (until ?? Infinity) ? arrived : null);
    return from === null && until === null ? null : this.#between(from, until);
  }

  /** We have read the first record from this unread offset on, or have found that there is none. */
  wasFetched(offset: number): boolean {
    const fetched = this.times.fetched(offset);
    return fetched !== undefined && (fetched.time !== null || onlyMarkersBefore(this.end, fetched));
  }

  /** The time to look up next to learn the age of this unread offset; null when it is known well enough. */
  nextLookup(offset: number): number | null {
    const { intervalMs } = this.thresholds;
    if (this.wasFetched(offset)) return null;
    const { from, until } = this.times.marks.bracket(offset, false);
    const { minMs, maxMs } = this.#between(from, until);
    if (maxMs !== null && maxMs - minMs <= Math.max(ACCURACY * minMs, intervalMs)) return null;
    if (minMs < intervalMs) return this.seenAt - intervalMs;
    return maxMs === null ? 0 : Math.round(this.seenAt - Math.sqrt(minMs * maxMs));
  }

  #fetchedAt(offset: bigint): Fetched | undefined {
    return this.#times?.hasFetched ? this.#times.fetched(Number(offset)) : undefined;
  }

  #between(from: number | null, until: number | null): TimeLag {
    const minMs = until === null ? 0 : Math.max(0, this.seenAt - until);
    const maxMs = from === null ? null : Math.max(minMs, this.seenAt - from);
    return timeLagBetween(minMs, maxMs, this.thresholds);
  }
}

export function timeLagBetween(minMs: number, maxMs: number | null, { intervalMs }: Thresholds): TimeLag {
  const close = maxMs !== null && (maxMs - minMs) / 2 <= Math.max(ACCURACY * minMs, intervalMs);
  return { ms: close ? Math.round((minMs + maxMs) / 2) : null, minMs, maxMs };
}

/** Every partition at one scan. */
export class ProbedLogs {
  readonly #topics = new Map<string, (ProbedLog | undefined)[]>();
  readonly #now: number;
  /** A topic's partitions are asked for one after another. */
  #lastTopic: string | undefined;
  #lastLogs: (ProbedLog | undefined)[] | undefined;

  constructor({ topics, scannedAt }: Snapshot, thresholds: Thresholds, before?: ProbedLogs) {
    this.#now = scannedAt;
    for (const topic of topics.values()) {
      const earlier = (before && before.#topics.get(topic.name)) ?? [];
      const logs = topic.partitions.map(({ partition, logStart, end }) =>
        logStart === null || end === null
          ? earlier[partition]
          : new ProbedLog(topic, partition, logStart, end, scannedAt, thresholds, earlier[partition]),
      );
      this.#topics.set(topic.name, logs);
    }
  }

  /** Undefined when this scan could not read it. */
  of({ topic, partition }: TopicPartition): ProbedLog | undefined {
    if (topic !== this.#lastTopic) this.#lastLogs = this.#topics.get((this.#lastTopic = topic));
    const log = this.#lastLogs?.[partition];
    return log?.seenAt === this.#now ? log : undefined;
  }

  *all(): Generator<ProbedLog> {
    for (const logs of this.#topics.values())
      for (const log of logs) if (log?.seenAt === this.#now) yield log;
  }
}
