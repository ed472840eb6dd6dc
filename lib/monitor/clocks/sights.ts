/** One commit as we last saw it. Times are those of scans. */
export interface Sight {
  offset: bigint;
  logStart: bigint;
  /** As far as every consumer may read: the last stable offset. */
  end: bigint;
  seenAt: number;
  /** The last scan at which it was something else; null if it has not changed since we first saw it. */
  movedAfter: number | null;
  /** Since when it has stood still with records waiting. */
  waitingSince: number | null;
  /** The furthest that it has moved between two scans. */
  largestStep: number;
  /** Set once the broker no longer has the commit. */
  goneAt: number | null;
  /** So many offsets from it are transaction markers, which cannot be learnt once they are deleted. */
  markers: number;
  /** There was no commit, and `offset` is the first of the records that latest would pass over. */
  uncommitted: boolean;
}

const AT = {
  offset: 0,
  logStart: 8,
  end: 16,
  seenAt: 24,
  movedAfter: 32,
  waitingSince: 40,
  step: 48,
  goneAt: 56,
  markers: 64,
  uncommitted: 65,
};
const SIGHT_BYTES = 66;

/** A group's commits on one topic, packed, since a cluster may have a million. A time of 0 stands for null. */
export class Sights {
  #view: DataView;
  #length: number;

  constructor(
    readonly topicId: string | null,
    bytes: Uint8Array,
    /** Set while the cluster does not have the topic. */
    public missingSince: number | null = null,
  ) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#length = Math.floor(bytes.length / SIGHT_BYTES);
  }

  static empty(topicId: string | null, partitions: number): Sights {
    return new Sights(topicId, new Uint8Array(partitions * SIGHT_BYTES));
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.#view.buffer, this.#view.byteOffset, this.#view.byteLength);
  }

  get length(): number {
    return this.#length;
  }

  /** Null for a partition on which we have seen no commit. */
  time(partition: number, field: 'seenAt' | 'movedAfter' | 'waitingSince' | 'goneAt'): number | null {
    return (partition < this.length && this.#view.getFloat64(partition * SIGHT_BYTES + AT[field])) || null;
  }

  get(partition: number): Sight | null {
    const view = this.#view;
    const base = partition * SIGHT_BYTES;
    const seenAt = partition < this.length && view.getFloat64(base + AT.seenAt);
    if (!seenAt) return null;
    return {
      offset: view.getBigInt64(base + AT.offset),
      logStart: view.getBigInt64(base + AT.logStart),
      end: view.getBigInt64(base + AT.end),
      seenAt,
      movedAfter: view.getFloat64(base + AT.movedAfter) || null,
      waitingSince: view.getFloat64(base + AT.waitingSince) || null,
      largestStep: view.getFloat64(base + AT.step),
      goneAt: view.getFloat64(base + AT.goneAt) || null,
      markers: view.getUint8(base + AT.markers),
      uncommitted: view.getUint8(base + AT.uncommitted) === 1,
    };
  }

  set(partition: number, sight: Sight): void {
    if (partition >= this.length) {
      const larger = new Uint8Array(Math.max(partition + 1, 2 * this.length) * SIGHT_BYTES);
      larger.set(this.bytes);
      this.#view = new DataView(larger.buffer);
      this.#length = larger.length / SIGHT_BYTES;
    }
    const view = this.#view;
    const base = partition * SIGHT_BYTES;
    view.setBigInt64(base + AT.offset, sight.offset);
    view.setBigInt64(base + AT.logStart, sight.logStart);
    view.setBigInt64(base + AT.end, sight.end);
    view.setFloat64(base + AT.seenAt, sight.seenAt);
    view.setFloat64(base + AT.movedAfter, sight.movedAfter ?? 0);
    view.setFloat64(base + AT.waitingSince, sight.waitingSince ?? 0);
    view.setFloat64(base + AT.step, sight.largestStep);
    view.setFloat64(base + AT.goneAt, sight.goneAt ?? 0);
    view.setUint8(base + AT.markers, sight.markers);
    view.setUint8(base + AT.uncommitted, Number(sight.uncommitted));
  }

  forget(partition: number): void {
    this.bytes.fill(0, partition * SIGHT_BYTES, (partition + 1) * SIGHT_BYTES);
  }

  *entries(): Generator<[partition: number, Sight]> {
    for (let partition = 0; partition < this.length; partition++) {
      const sight = this.get(partition);
      if (sight) yield [partition, sight];
    }
  }
}
