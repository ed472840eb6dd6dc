/** Each transaction ends in a marker that takes an offset, and two producers' markers may be neighbours. */
export const MOST_TRAILING_MARKERS = 2n;
const SPARE_MARKS = 12;

/** The answer to a lookup by time: `offset` is the first with a timestamp of `asked` or later. */
interface Mark {
  asked: number;
  offset: bigint;
  /** Null when there was none, and `offset` was the end. */
  time: number | null;
}

/** Bounds on a record's timestamp. Null is "no bound". */
export interface Written {
  from: number | null;
  until: number | null;
}

/**
 * What probes have told us about the timestamps in one partition. It serves every group that reads it.
 * Between marks, timestamps are taken to rise with offsets.
 */
export class RecordTimes {
  /** In the order of their offsets. */
  #marks: Mark[] = [];
  /** From an offset to the first record at or after it; without a time, to the end that only markers led to. */
  readonly #fetched = new Map<bigint, { offset: bigint; time: number | null }>();
  /** From a commit that stood just short of the end to that end: what lies between may be markers. */
  readonly #doubts = new Map<bigint, bigint>();

  addMark(mark: Mark): void {
    const same = this.#marks.find(({ offset }) => offset === mark.offset);
    if (!same) return void this.#marks.splice(this.#firstAfter(mark.offset), 0, mark);
    same.asked = Math.min(same.asked, mark.asked);
    same.time ??= mark.time;
  }

  addFetched(asked: bigint, offset: bigint, time: number | null): void {
    this.#fetched.set(asked, { offset, time });
  }

  doubt(offset: bigint, end: bigint): void {
    if (!this.#doubts.has(offset)) this.#doubts.set(offset, end);
  }

  /** The first offset from here on that need not be suspected of being a marker. */
  pastDoubt(offset: bigint): bigint {
    return this.#doubts.get(offset) ?? offset;
  }

  /** The timestamp of the first record at or after the offset, if we have read that record. */
  fetchedTime(offset: bigint): number | null {
    return this.#fetched.get(offset)?.time ?? null;
  }

  /** We have read from `offset` to `end` and met no record. */
  holdsNoRecord(offset: bigint, end: bigint): boolean {
    const first = this.#fetched.get(offset);
    return first !== undefined && first.offset >= end;
  }

  /** In a log with gaps the offset may be empty, and its first record then the very one that a mark names. */
  bracket(offset: bigint, gaps: boolean): Written {
    const next = this.#firstAfter(offset);
    let from: number | null = null;
    let until: number | null = null;
    for (let index = next - 1; index >= 0 && from === null; index--) {
      const mark = this.#marks[index];
      if (!mark || mark.time === null) continue;
      if (mark.offset === offset) return { from: mark.time, until: mark.time };
      from = mark.time;
    }
    for (let index = next; index < this.#marks.length; index++) {
      const mark = this.#marks[index];
      if (!mark) break;
      if (mark.asked === 0) return { from: mark.time, until: mark.time };
      until = Math.min(until ?? Infinity, gaps ? (mark.time ?? mark.asked) : mark.asked);
    }
    const outOfOrder = from !== null && until !== null && from > until;
    return { from: outOfOrder ? null : from, until };
  }

  /** A copy without what says nothing about these offsets. */
  keptFor(offsets: readonly bigint[]): RecordTimes {
    const copy = new RecordTimes();
    for (const offset of this.#fetched.size + this.#doubts.size > 0 ? offsets : []) {
      const [fetched, doubt] = [this.#fetched.get(offset), this.#doubts.get(offset)];
      if (fetched) copy.#fetched.set(offset, fetched);
      if (doubt !== undefined) copy.#doubts.set(offset, doubt);
    }
    const nexts = new Set(offsets.map((offset) => this.#firstAfter(offset)));
    const crowded = this.#marks.length > 2 * nexts.size + SPARE_MARKS;
    const lowest = Math.min(...nexts) - 1;
    copy.#marks = this.#marks.filter((_, index) =>
      crowded ? nexts.has(index) || nexts.has(index + 1) : index >= lowest,
    );
    return copy;
  }

  #firstAfter(offset: bigint): number {
    const index = this.#marks.findIndex((mark) => mark.offset > offset);
    return index < 0 ? this.#marks.length : index;
  }
}
