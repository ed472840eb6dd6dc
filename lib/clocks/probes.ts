import type { WatchSettings } from '@/lib/config/watch';
import { pace } from '@/lib/history/pace';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import type { Scene } from '@/lib/offsets/clocks/observe';
import { MOST_TRAILING_MARKERS } from '@/lib/offsets/clocks/record-times';
import { lossHorizon } from '@/lib/offsets/clocks/thresholds';
import type { WatchedLog } from '@/lib/offsets/clocks/watched-log';
import type { GroupState } from '@/lib/offsets/snapshot';
import { Refusals } from './refusals';

/** What the client asks of each partition at first. */
const BYTES_PER_FETCH = 32 * 1024;
/** A request names a partition once, so each further offset on it takes another. */
const MOST_FETCHES_PER_PARTITION = 8;
/** A search takes several requests, so each may spend only this share of the lookups that are left. */
const SHARE_PER_REQUEST = 1 / 3;

type Budget = WatchSettings['budget'];

/** An unread offset whose age we want. */
interface Want {
  log: WatchedLog;
  offset: bigint;
  /** With timestamps out of order a search may come back to where it was, and then ends. */
  lastAsked?: number;
}

/** Those that the last scan has not already shown to be recent come first; within each part, the worst groups. */
async function wantsOf(groups: readonly GroupState[], { logs }: Scene, most: number): Promise<Want[]> {
  const [older, recent]: [Want[], Want[]] = [[], []];
  const offsetsOf = new Map<WatchedLog, bigint[]>();
  const keep = (log: WatchedLog, offset: bigint): void => {
    if (!offsetsOf.get(log)?.push(offset)) offsetsOf.set(log, [offset]);
  };
  for (const { commits } of groups) {
    await pace();
    for (const commit of commits) {
      const log = logs.of(commit);
      if (!log || commit.offset >= log.end) continue;
      const offset = log.firstUnread(commit.offset);
      if (offset !== commit.offset) keep(log, commit.offset);
      if (offset === log.end) continue;
      const isRecent = log.previous !== null && offset >= log.previous.end;
      if (isRecent && recent.length >= most) continue;
      const pastDoubt = log.times.pastDoubt(offset);
      for (const wanted of pastDoubt === offset || pastDoubt >= log.end ? [offset] : [offset, pastDoubt]) {
        keep(log, wanted);
        (isRecent ? recent : older).push({ log, offset: wanted });
      }
    }
  }
  for (const log of logs.all()) log.keepFor(offsetsOf.get(log) ?? []);
  return [...older, ...recent];
}

/** Asks the brokers how old the unread records are, and how large, within one budget for each scan. */
export class Prober {
  readonly #lookups = new Refusals();
  readonly #fetches = new Refusals();
  readonly #sizes = new Refusals();

  constructor(
    private readonly client: ClusterClient,
    private readonly budget: Budget,
  ) {}

  /** The groups come worst first. */
  async probe(groups: readonly GroupState[], scene: Scene): Promise<void> {
    const wants = await wantsOf(groups, scene, this.budget.lookups);
    const left = { requests: this.budget.lookupRequests, lookups: this.budget.lookups };
    const now = scene.snapshot.scannedAt;

    // One lookup settles every group that keeps up, so fetches go only to those that do not.
    let unsettled = await this.#search(wants, left, now);
    await this.#fetch(wants, scene);
    await this.#findRiskEdges(wants, left, scene);
    while (unsettled.length > 0) unsettled = await this.#search(unsettled, left, now);
    await this.#measure(wants, now);

    for (const { log, offset } of wants) {
      const stands = offset < (log.previous?.end ?? log.end);
      if (stands && log.end - offset <= MOST_TRAILING_MARKERS) log.times.doubt(offset, log.end);
    }
  }

  /** One step of a binary search on each partition. Gives the wants that may need more. */
  async #search(wants: readonly Want[], left: Left, now: number): Promise<Want[]> {
    const times = new Map<WatchedLog, number>();
    const room = roomFor(left);
    if (room === 0) return [];
    const unsettled: Want[] = [];
    for (const want of wants) {
      if (times.size >= room || times.has(want.log)) {
        unsettled.push(want);
        continue;
      }
      const time = this.#lookups.has(want.log.topic, now) ? null : want.log.nextLookup(want.offset);
      if (time === null || time === want.lastAsked) continue;
      unsettled.push(want);
      times.set(want.log, (want.lastAsked = time));
    }
    await this.#lookUp(times, left, now);
    return unsettled;
  }

  async #lookUp(
    times: ReadonlyMap<WatchedLog, number>,
    left: Left,
    now: number,
  ): Promise<[WatchedLog, bigint][]> {
    if (times.size === 0) return [];
    left.requests -= 1;
    left.lookups -= times.size;
    const lookups = Array.from(times, ([log, time]) => ({
      topic: log.topic,
      partition: log.partition,
      time,
      log,
    }));
    const answers = await this.#lookups.answers(lookups, now, (all) => this.client.offsetsForTimes(all));
    await pace();
    return answers.map(([{ log, time: asked }, found]) => {
      if (found) log.observeTimestamp(found.offset, found.timestamp);
      // No record at or after time 0 means records without timestamps.
      if (found || asked > 0)
        log.times.addMark({ asked, offset: found?.offset ?? log.end, time: found?.timestamp ?? null });
      return [log, found && found.offset < log.end ? found.offset : log.end];
    });
  }

  async #fetch(wants: readonly Want[], { snapshot: { scannedAt: now }, thresholds }: Scene): Promise<void> {
    const budget = { requests: this.budget.fetchRequests, bytes: this.budget.fetchBytes };
    const room = budget.requests > 0 ? Math.ceil(budget.bytes / BYTES_PER_FETCH) : 0;
    const offsetsOf = new Map<WatchedLog, bigint[]>();
    const positions: (Want & { topic: string; partition: number })[] = [];
    for (const { log, offset } of wants) {
      if (positions.length >= room) break;
      if (log.holdsNoRecord(offset, log.end) || log.times.fetchedTime(offset) !== null) continue;
      if (
        this.#fetches.has(log.topic, now) ||
        (log.timeLag(offset)?.maxMs ?? Infinity) <= thresholds.intervalMs
      )
        continue;
      const offsets = offsetsOf.get(log) ?? [];
      if (offsets.includes(offset) || offsets.length >= MOST_FETCHES_PER_PARTITION) continue;
      offsetsOf.set(log, [...offsets, offset]);
      positions.push({ log, offset, topic: log.topic, partition: log.partition });
    }
    const answers = await this.#fetches.answers(positions, now, (all) =>
      this.client.recordTimes(all, budget),
    );
    for (const [{ log, offset }, found] of answers) {
      if (found) log.observeTimestamp(offset, found.timestamp);
      log.times.addFetched(offset, found?.offset ?? log.end, found?.timestamp ?? null);
    }
  }

  /** The records before `now - retention + horizon` are the ones that can be deleted within the horizon. */
  async #findRiskEdges(wants: readonly Want[], left: Left, { snapshot, thresholds }: Scene): Promise<void> {
    const times = new Map<WatchedLog, number>();
    const [room, now] = [roomFor(left), snapshot.scannedAt];
    for (const { log, offset } of wants) {
      if (times.size >= room) break;
      const { retention } = log;
      if (!retention?.deletes || retention.ms === 'unlimited' || times.has(log)) continue;
      const safeMs = retention.ms - lossHorizon(retention, thresholds);
      if (safeMs < now && (log.timeLag(offset)?.maxMs ?? Infinity) >= safeMs)
        times.set(log, Math.ceil(now - safeMs));
    }
    for (const [log, edge] of await this.#lookUp(times, left, now)) log.riskEdge = edge;
  }

  async #measure(wants: readonly Want[], now: number): Promise<void> {
    const limited = new Set<WatchedLog>();
    for (const { log } of wants) {
      if (limited.size >= this.budget.lookups) break;
      const { retention, topic } = log;
      if (retention?.deletes && retention.bytes !== 'unlimited' && !this.#sizes.has(topic, now))
        limited.add(log);
    }
    const sizes = await this.#sizes.answers([...limited], now, (all) => this.client.partitionSizes(all));
    for (const [log, bytes] of sizes) log.observeSize(bytes);
  }
}

interface Left {
  requests: number;
  lookups: number;
}

function roomFor({ requests, lookups }: Left): number {
  return requests > 0 ? Math.ceil(lookups * Math.max(SHARE_PER_REQUEST, 1 / requests)) : 0;
}
