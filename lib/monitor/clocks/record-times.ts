import { Marks } from './timestamp-index';

/** Each transaction ends in a marker that takes an offset, and two producers' markers may be neighbours. */
export const MOST_TRAILING_MARKERS = 2n;

/** The first record at or after an offset; without a time, the end that only markers led to. */
export interface Fetched {
  offset: bigint;
  time: number | null;
}

/**
 * What probes have told us about the timestamps in one partition. It serves every group that reads it.
 * It is asked a million times in a scan, and a bigint is slow as a key, so here offsets are numbers. A log
 * that has passed 2^53 is never probed, and its times are unknown.
 */
export class RecordTimes {
  /** Most partitions have neither map, and even an empty one takes a trip to memory. */
  #fetched: Map<number, Fetched> | undefined;
  /** From a commit that stood just short of the end to that end: what lies between may be markers. */
  #doubts: Map<number, number> | undefined;

  constructor(readonly marks = new Marks()) {}

  get earliestTime(): number {
    let earliest = this.marks.earliestTime;
    for (const { time } of this.#fetched?.values() ?? []) earliest = Math.min(earliest, time ?? Infinity);
    return earliest;
  }

  get hasFetched(): boolean {
    return this.#fetched !== undefined;
  }

  addFetched(asked: number, offset: bigint, time: number | null): void {
    if (Number.isSafeInteger(asked)) (this.#fetched ??= new Map()).set(asked, { offset, time });
  }

  fetched(offset: number): Fetched | undefined {
    return this.#fetched?.get(offset);
  }

  doubt(offset: number, end: number): void {
    if (!this.#doubts?.has(offset)) (this.#doubts ??= new Map()).set(offset, end);
  }

  /** The first offset from here on that need not be suspected of being a marker. */
  pastDoubt(offset: number): number {
    return this.#doubts?.get(offset) ?? offset;
  }

  /** A copy without what says nothing about these offsets. */
  keptFor(offsets: readonly number[]): RecordTimes {
    const copy = new RecordTimes(this.marks.keptFor(offsets));
    for (const offset of this.#fetched || this.#doubts ? offsets : []) {
      const fetched = this.fetched(offset);
      if (fetched) copy.addFetched(offset, fetched.offset, fetched.time);
      const pastDoubt = this.pastDoubt(offset);
      if (pastDoubt !== offset) copy.doubt(offset, pastDoubt);
    }
    return copy;
  }
}
