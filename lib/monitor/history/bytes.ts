/** Up to here a signed value, once folded, is exact as a number, which is much quicker than a bigint. */
const SMALL = 2 ** 48;
const SMALL_BYTES = 7;
/** Of the tenth byte, which is as far as the difference of two offsets reaches. */
const LARGEST_SCALE = 128 ** 9;

/** Writes LEB128 numbers. Signed ones are folded first: 0, -1, 1, -2… become 0, 1, 2, 3… */
export class ByteWriter {
  #buffer = Buffer.allocUnsafe(256);
  #length = 0;

  count(value: number): void {
    this.#reserve(8);
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#buffer[this.#length++] = (rest & 127) | 128;
    this.#buffer[this.#length++] = rest;
  }

  signed(value: bigint): void {
    const small = Number(value);
    if (Math.abs(small) < SMALL) return this.count(small < 0 ? -2 * small - 1 : 2 * small);
    this.#reserve(10);
    let rest = value < 0n ? -2n * value - 1n : 2n * value;
    for (; rest >= 128n; rest >>= 7n) this.#buffer[this.#length++] = Number(rest & 127n) | 128;
    this.#buffer[this.#length++] = Number(rest);
  }

  /** With its length first, so that a reader can step over it. */
  section(bytes: Uint8Array): void {
    this.count(bytes.length);
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  text(value: string): void {
    const length = Buffer.byteLength(value);
    this.count(length);
    this.#reserve(length);
    this.#length += this.#buffer.write(value, this.#length);
  }

  /** Starts again, in the same memory. */
  clear(): this {
    this.#length = 0;
    return this;
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  #reserve(extra: number): void {
    const needed = this.#length + extra;
    if (needed <= this.#buffer.length) return;
    const larger = Buffer.allocUnsafe(2 * needed);
    this.#buffer.copy(larger, 0, 0, this.#length);
    this.#buffer = larger;
  }
}

export class ByteReader {
  #position = 0;

  constructor(private readonly buffer: Buffer) {}

  get done(): boolean {
    return this.#position >= this.buffer.length;
  }

  count(): number {
    let value = 0;
    for (let scale = 1; scale <= LARGEST_SCALE; scale *= 128) {
      const byte = this.buffer[this.#position++];
      if (byte === undefined) throw new RangeError('A block of history ends too soon.');
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new RangeError('A number in a block of history is too long.');
  }

  signed(): bigint {
    const first = this.#position;
    const small = this.count();
    if (this.#position - first <= SMALL_BYTES) return BigInt(small & 1 ? -(small + 1) / 2 : small / 2);
    const folded = this.buffer
      .subarray(first, this.#position)
      .reduceRight((value, byte) => (value << 7n) | BigInt(byte & 127), 0n);
    return folded & 1n ? -(folded + 1n) / 2n : folded / 2n;
  }

  section(): Buffer {
    const length = this.count();
    return this.buffer.subarray(this.#position, (this.#position += length));
  }

  text(): string {
    const length = this.count();
    return this.buffer.toString('utf8', this.#position, (this.#position += length));
  }
}
