const SPARE_MARKS = 12;

/** The answer to a lookup by time: `offset` is the first with a timestamp of `asked` or later. */
export interface Mark {
  asked: number;
  offset: number;
  /** Null when there was none, and `offset` was the end. */
  time: number | null;
}

/** Bounds on a record's timestamp. Null is "no bound". */
export interface Written {
  from: number | null;
  until: number | null;
}

/** A mark's cells. The last two are the least of its own and all later marks: of `asked`, and of `time` or else `asked`. */
const [OFFSET, ASKED, TIME, LEAST_ASKED, LEAST_TIME] = [0, 1, 2, 3, 4];
const WIDTH = 5;

/**
 * The lookups by time on one partition. Between them, timestamps are taken to rise with offsets.
 * A cluster has a hundred thousand of them, so they lie in one array of numbers, with NaN for null.
 */
export class Marks {
  /** In the order of their offsets. */
  #cells: number[] = [];

  get earliestTime(): number {
    let earliest = Infinity;
    for (let mark = 0; mark < this.#count; mark++)
      earliest = Math.min(earliest, this.#timeOf(mark) ?? Infinity);
    return earliest;
  }

  add({ asked, offset, time }: Mark): void {
    const next = this.#firstAfter(offset);
    const same = next - 1;
    // The array is shared with the copies that earlier scans hold.
    this.#cells =
      same >= 0 && this.#cell(same, OFFSET) === offset
        ? this.#cells.toSpliced(
            same * WIDTH + ASKED,
            2,
            Math.min(this.#cell(same, ASKED), asked),
            this.#timeOf(same) ?? time ?? NaN,
          )
        : this.#cells.toSpliced(next * WIDTH, 0, offset, asked, time ?? NaN, NaN, NaN);
    this.#findLeast();
  }

  /** In a log with gaps the offset may be empty, and its first record then the very one that a mark names. */
  bracket(offset: number, gaps: boolean): Written {
    const next = this.#firstAfter(offset);
    let from: number | null = null;
    for (let mark = next - 1; mark >= 0 && from === null; mark--) {
      from = this.#timeOf(mark);
      if (from !== null && this.#cell(mark, OFFSET) === offset) return { from, until: from };
    }
    if (next === this.#count) return { from, until: null };
    // The answer for time 0 is the log's first record.
    for (let mark = next; this.#cell(mark, LEAST_ASKED) === 0; mark++) {
      if (this.#cell(mark, ASKED) === 0) return { from: this.#timeOf(mark), until: this.#timeOf(mark) };
    }
    const until = this.#cell(next, gaps ? LEAST_TIME : LEAST_ASKED);
    return { from: from !== null && from > until ? null : from, until };
  }

  /** A copy without what says nothing about these offsets. */
  keptFor(offsets: readonly number[]): Marks {
    const isNext = new Array<boolean>(this.#count + 1).fill(false);
    for (const offset of offsets) isNext[this.#firstAfter(offset)] = true;
    const crowded = this.#count > 2 * isNext.filter(Boolean).length + SPARE_MARKS;
    const lowest = isNext.indexOf(true) - 1;
    const copy = new Marks();
    copy.#cells = this.#cells;
    if (!crowded && lowest <= 0) return copy;
    copy.#cells = this.#cells.filter((_, index) => {
      const mark = Math.floor(index / WIDTH);
      return crowded ? isNext[mark] || isNext[mark + 1] : mark >= lowest;
    });
    copy.#findLeast();
    return copy;
  }

  get #count(): number {
    return this.#cells.length / WIDTH;
  }

  #cell(mark: number, cell: number): number {
    return this.#cells[mark * WIDTH + cell] as number;
  }

  #timeOf(mark: number): number | null {
    const time = this.#cell(mark, TIME);
    return Number.isNaN(time) ? null : time;
  }

  #findLeast(): void {
    let [leastAsked, leastTime] = [Infinity, Infinity];
    for (let mark = this.#count - 1; mark >= 0; mark--) {
      const asked = this.#cell(mark, ASKED);
      leastAsked = this.#cells[mark * WIDTH + LEAST_ASKED] = Math.min(leastAsked, asked);
      leastTime = this.#cells[mark * WIDTH + LEAST_TIME] = Math.min(leastTime, this.#timeOf(mark) ?? asked);
    }
  }

  #firstAfter(offset: number): number {
    let low = 0;
    for (let high = this.#count; low < high;) {
      const middle = (low + high) >> 1;
      if (this.#cell(middle, OFFSET) > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
