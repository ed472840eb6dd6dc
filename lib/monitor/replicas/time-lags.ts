import type { Assessment } from '../assessment';
import type { TimeLag } from '../clocks/clocks';
import { pace } from '@/lib/pace';

/** The commits on one partition in rising order, where neighbours with the same time lag make one run. */
export interface Runs {
  topic: string;
  partition: number;
  /** The first and the last offset of each run. */
  offsets: BigInt64Array;
  /** `ms`, `minMs` and `maxMs` of each run, with NaN for null. */
  lags: Float64Array;
}

/** What `timeLagAt` says of every commit, which is all that it is asked about. */
export async function* timeLagRuns({ snapshot, timeLagAt }: Assessment): AsyncGenerator<Runs> {
  const committed = new Map<string, bigint[][]>();
  for (const { commits } of snapshot.groups.values()) {
    await pace();
    for (const { topic, partition, offset } of commits) {
      let partitions = committed.get(topic);
      if (!partitions) committed.set(topic, (partitions = []));
      if (snapshot.topics.get(topic)?.partitions[partition]) (partitions[partition] ??= []).push(offset);
    }
  }
  for (const [topic, partitions] of committed) {
    for (const [partition, all] of partitions.entries()) {
      await pace();
      const [offsets, lags]: [bigint[], number[]] = [[], []];
      let last: TimeLag | null = null;
      for (const offset of all ? new BigInt64Array(all).sort() : []) {
        if (offset === offsets.at(-1)) continue;
        const lag = timeLagAt({ topic, partition }, offset);
        if (lag && last && lag.ms === last.ms && lag.minMs === last.minMs && lag.maxMs === last.maxMs) {
          offsets[offsets.length - 1] = offset;
        } else if (lag) {
          offsets.push(offset, offset);
          lags.push(lag.ms ?? NaN, lag.minMs, lag.maxMs ?? NaN);
        }
        last = lag;
      }
      if (lags.length > 0)
        yield { topic, partition, offsets: new BigInt64Array(offsets), lags: new Float64Array(lags) };
    }
  }
}

export class TimeLags {
  readonly #topics = new Map<string, (Runs | undefined)[]>();

  add(runs: Runs): void {
    const partitions = this.#topics.get(runs.topic) ?? [];
    partitions[runs.partition] = runs;
    this.#topics.set(runs.topic, partitions);
  }

  readonly at: Assessment['timeLagAt'] = ({ topic, partition }, committed) => {
    const runs = this.#topics.get(topic)?.[partition];
    for (let low = 0, high = (runs?.offsets.length ?? 0) / 2; runs && low < high;) {
      const run = (low + high) >>> 1;
      if (committed < (runs.offsets[2 * run] ?? 0n)) high = run;
      else if (committed > (runs.offsets[2 * run + 1] ?? 0n)) low = run + 1;
      else {
        const [ms = NaN, minMs = 0, maxMs = NaN] = runs.lags.subarray(3 * run, 3 * run + 3);
        return { ms: Number.isNaN(ms) ? null : ms, minMs, maxMs: Number.isNaN(maxMs) ? null : maxMs };
      }
    }
    return null;
  };
}
