// A cluster in simulated time, for days of traffic and for clocks that no test can wait out.
import type { z } from 'zod';
import { ConsumerOffsetsReader } from '../../lib/monitor/probes/consumer-offsets-reader';
import { Prober } from '../../lib/monitor/probes/prober';
import { Watcher } from '../../lib/monitor/clocks/watcher';
import { watchSchema } from '../../lib/config/watch';
import type { ClusterClient } from '../../lib/kafka/cluster-client';
import { assess, type Assessment } from '../../lib/monitor/assessment';
import type { Track } from '../../lib/monitor/clocks/track';
import { NO_KNOWLEDGE } from '../../lib/model/knowledge';
import { UNDECLARED, type Profile } from '../../lib/model/profile';
import type { GroupState, Retention, Snapshot, TopicPartition } from '../../lib/model/snapshot';
import { aGroup, aMember, aSnapshot, aTopic } from './snapshots';

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const INTERVAL = 10 * SECOND;
export const START = Date.UTC(2026, 2, 4, 9);

interface Batch {
  base: number;
  count: number;
  time: number;
  marker: boolean;
}

export class SimLog {
  batches: Batch[] = [];
  start = 0;
  end = 0;
  bytesPerOffset = 100;

  append(count: number, time: number, marker = false) {
    if (count > 0) this.batches.push({ base: this.end, count, time, marker });
    this.end += count;
  }

  /** Timestamps rise here, so both lookups can halve. */
  firstIndex(reached: (batch: Batch) => boolean) {
    let [low, high] = [0, this.batches.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (reached(this.batches[middle]!)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  recordAt(offset: number) {
    const from = Math.max(offset, this.start);
    let index = this.firstIndex(({ base, count }) => base + count > from);
    while (this.batches[index]?.marker) index++;
    const batch = this.batches[index];
    return batch ? { offset: BigInt(Math.max(batch.base, from)), timestamp: batch.time } : null;
  }

  /** As on a broker, a marker answers too. */
  offsetAt(time: number) {
    const batch = this.batches[this.firstIndex((b) => b.time >= time && b.base + b.count > this.start)];
    return batch ? { offset: BigInt(Math.max(batch.base, this.start)), timestamp: batch.time } : null;
  }
}

const RETENTION: Retention = {
  ...{ deletes: true, compacts: false, tiered: false, ms: 7 * DAY, bytes: 'unlimited' },
  ...{ segmentMs: 7 * DAY, segmentBytes: 2 ** 30, timestampType: 'CreateTime' },
};

export interface SimGroup {
  commits: Record<string, (number | null)[]>;
  /** The ids of its members; the first holds everything. */
  members: string[];
  profile: Partial<Profile>;
  state: Partial<GroupState>;
}

export class Simulation {
  now = START;
  mayFetch = true;
  readonly topics = new Map<string, { logs: SimLog[]; id: string | null; retention: Retention | null }>();
  readonly groups = new Map<string, SimGroup>();
  /** What our own plans have written, by partition name. */
  readonly ownWrites = new Set<string>();
  /** What the last scan's probes asked. */
  asked = { lookupRequests: 0, lookups: 0, fetches: 0 };
  /** What `__consumer_offsets` says of when classic groups became empty. */
  readonly emptySince = new Map<string, number>();
  snapshotChanges: Partial<Snapshot> = {};
  latest!: Assessment;
  watcher!: Watcher;
  private sampledAt: number | null = null;
  private readonly profiles = new Map<string, Partial<Profile>>();

  constructor(private readonly settings: z.input<typeof watchSchema> = {}) {
    this.restart(new Map());
  }

  restart(tracks: Map<string, Track>) {
    const settings = watchSchema.parse(this.settings);
    const past = {
      ownWrites: async () => new Set(this.ownWrites),
      lastSampledAt: async () => this.sampledAt,
    };
    const client = this.client() as ClusterClient;
    const [prober, commitLog] = [
      new Prober(client, settings.budget),
      new ConsumerOffsetsReader(client, settings.budget),
    ];
    commitLog.timesOf = (id) => {
      const emptySince = this.emptySince.get(id);
      if (emptySince === undefined) return undefined;
      return { current: true, emptySince, committedAt: () => null, expiresAt: () => null };
    };
    this.watcher = new Watcher(tracks, { ...settings, intervalMs: INTERVAL }, past, prober, commitLog);
  }

  topic(name: string, partitions = 1, retention: Partial<Retention> | null = {}, id: string | null = name) {
    const logs = Array.from({ length: partitions }, () => new SimLog());
    this.topics.set(name, { logs, id, retention: retention && { ...RETENTION, ...retention } });
    return logs as [SimLog, ...SimLog[]];
  }

  group(id: string, commits: SimGroup['commits'], rest: Partial<SimGroup> = {}) {
    const group = { commits, members: [], profile: {}, state: {}, ...rest };
    this.groups.set(id, group);
    this.profiles.set(id, group.profile);
    return group;
  }

  async scan() {
    this.asked = { lookupRequests: 0, lookups: 0, fetches: 0 };
    const topics = [...this.topics].map(([name, { logs, id, retention }]) =>
      aTopic(
        name,
        logs.map(({ start, end }) => [start, end]),
        { id, retention },
      ),
    );
    const groups = [...this.groups].map(([id, { commits, members, state }]) => {
      const all = Object.fromEntries(
        Object.entries(commits).map(([topic, list]) => [topic, [...list.keys()]]),
      );
      const subscribedTopics = Object.keys(all);
      const held = members.map((name, index) => aMember(name, index === 0 ? all : {}, { subscribedTopics }));
      return aGroup(id, commits, { members: held, ...state });
    });
    const snapshot = aSnapshot(topics, groups, { scannedAt: this.now, ...this.snapshotChanges });
    const byId = new Map([...this.profiles].map(([id, profile]) => [id, { ...UNDECLARED, ...profile }]));
    const knowledge = { ...NO_KNOWLEDGE, profiles: { byId, byGlob: [] } };
    this.latest = (await this.watcher.advance(assess(snapshot, knowledge))).assessment;
    this.sampledAt = this.now;
    return this.latest;
  }

  /** Each step lets one interval pass, does its part and scans. Gives every change in the kinds raised. */
  async run(ms: number, step: (elapsed: number) => void = () => {}) {
    const changes: { after: number; kinds: string[] }[] = [];
    let kinds = this.latest ? this.kinds() : [];
    for (let elapsed = INTERVAL; elapsed <= ms; elapsed += INTERVAL) {
      this.now += INTERVAL;
      step(elapsed);
      await this.scan();
      if (String(kinds) !== String(this.kinds()))
        changes.push({ after: elapsed, kinds: (kinds = this.kinds()) });
    }
    return changes;
  }

  kinds() {
    return this.latest.findings.map(({ kind }) => kind).sort();
  }

  finding(kind: string) {
    return this.latest.findings.find((finding) => finding.kind === kind);
  }

  clocks(group: string) {
    return this.latest.groups.get(group)!.clocks!;
  }

  private client(): Partial<ClusterClient> {
    const logOf = ({ topic, partition }: TopicPartition) => this.topics.get(topic)!.logs[partition]!;
    const answer = <Value>({ topic, partition }: TopicPartition, value: Value) => ({
      topic,
      partition,
      value,
      problem: null,
    });
    const problem = { code: 'not-authorised', message: 'No Read.' } as const;
    return {
      offsetsForTimes: async (lookups) => {
        this.asked.lookupRequests += 1;
        this.asked.lookups += lookups.length;
        return lookups.map((lookup) => answer(lookup, logOf(lookup).offsetAt(lookup.time)));
      },
      recordTimes: async (lookups) => {
        this.asked.fetches += lookups.length;
        return lookups.map(({ topic, partition, offset }) =>
          this.mayFetch
            ? answer({ topic, partition }, logOf({ topic, partition }).recordAt(Number(offset)))
            : { topic, partition, problem },
        );
      },
      partitionSizes: async (partitions) =>
        partitions.map((item) =>
          answer(item, (logOf(item).end - logOf(item).start) * logOf(item).bytesPerOffset),
        ),
    };
  }
}

/** Writes `perMinute` records for each of the last minutes, up to the simulation's present. */
export function fill(log: SimLog, minutes: number, perMinute: number, now = START) {
  for (let ago = minutes; ago > 0; ago--) log.append(perMinute, now - ago * MINUTE);
}
