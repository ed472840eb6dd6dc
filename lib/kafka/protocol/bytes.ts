/** The bytes are not what Kafka's protocol allows. */
export class MalformedData extends Error {
  override readonly name = 'MalformedData';
}

/** Reads big-endian values, and throws `MalformedData` rather than pass the end. */
export class Reader {
  private position = 0;
  private readonly view: DataView;

  constructor(private readonly buffer: Buffer) {
    this.view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  }

  get remaining(): number {
    return this.buffer.length - this.position;
  }

  /** Moves past `length` bytes and returns where they begin. */
  skip(length: number): number {
    const start = this.position;
    if (length < 0 || length > this.buffer.length - start) throw new MalformedData('it ends too early');
    this.position = start + length;
    return start;
  }

  int8(): number {
    return this.view.getInt8(this.skip(1));
  }

  int16(): number {
    return this.view.getInt16(this.skip(2));
  }

  int32(): number {
    return this.view.getInt32(this.skip(4));
  }

  int64(): bigint {
    return this.view.getBigInt64(this.skip(8));
  }

  unsignedVarint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.int8();
      value |= (byte & 0x7f) << shift;
      if (byte >= 0) return value >>> 0;
    }
    throw new MalformedData('a varint is too long');
  }

  /** A zigzag varint or varlong, exact up to 2^52. */
  varint(): number {
    let value = 0;
    for (let index = 0, scale = 1; index < 10; index++, scale *= 128) {
      const byte = this.int8();
      value += (byte & 0x7f) * scale;
      if (byte >= 0) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
    throw new MalformedData('a varint is too long');
  }

  /** A view of the next bytes, not a copy. */
  bytes(length: number): Buffer {
    return this.buffer.subarray(this.skip(length), this.position);
  }

  text(length: number): string {
    return length === 0 ? '' : this.buffer.toString('utf8', this.skip(length), this.position);
  }

  skipTaggedFields(): void {
    for (let count = this.unsignedVarint(); count > 0; count--) {
      this.unsignedVarint();
      this.skip(this.unsignedVarint());
    }
  }
}

export class Writer {
  private buffer = Buffer.allocUnsafe(512);
  private length = 0;

  int8(value: number): void {
    this.length = this.withRoom(1).writeInt8(value, this.length);
  }

  int16(value: number): void {
    this.length = this.withRoom(2).writeInt16BE(value, this.length);
  }

  int32(value: number): void {
    this.length = this.withRoom(4).writeInt32BE(value, this.length);
  }

  int64(value: bigint): void {
    this.length = this.withRoom(8).writeBigInt64BE(value, this.length);
  }

  unsignedVarint(value: number): void {
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.int8((rest & 0x7f) - 0x80);
    this.int8(rest);
  }

  bytes(value: Buffer): void {
    this.length += value.copy(this.withRoom(value.length), this.length);
  }

  finish(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private withRoom(extra: number): Buffer {
    if (this.length + extra > this.buffer.length) {
      const larger = Buffer.allocUnsafe(2 * (this.length + extra));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    return this.buffer;
  }
}
