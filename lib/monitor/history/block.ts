import { constants, deflateSync, inflateSync } from 'node:zlib';
import { ByteReader, ByteWriter } from './bytes';
import { laneOf, NONE, type Column, type Series } from './series';

/**
 * Format 1 is this byte, then a zlib stream of:
 *
 *     block  = sample count, times, (name, section(series))*
 *     series = (lane name, column count, column numbers, cells of each column in turn)*
 *
 * Times, column numbers and a column's cells are each written as differences from the one before.
 * Stored blocks must open for ever: to change anything, add a format.
 */
const FORMAT = 1;

/** Differences repeat only as runs, where nothing moves, so a search for other matches is wasted time. */
const COMPRESSION = { strategy: constants.Z_RLE, chunkSize: 4096 };

const scratch = new ByteWriter();

/** A series of one sample takes each cell bare. The bytes last until the next call. */
export function encodeSeries(series: Series<Column | bigint>): Uint8Array {
  const out = scratch.clear();
  for (const [laneName, lane] of series) {
    out.text(laneName);
    writeNumbers(out, [...lane.keys()]);
    for (const column of lane.values()) {
      if (typeof column === 'bigint') out.signed(column);
      else writeCells(out, column);
    }
  }
  return out.bytes;
}

export class BlockWriter {
  readonly #out = new ByteWriter();

  constructor(times: readonly number[]) {
    writeNumbers(this.#out, times);
  }

  add(name: string, series: Series<Column | bigint>): void {
    this.addEncoded(name, encodeSeries(series));
  }

  addEncoded(name: string, section: Uint8Array): void {
    this.#out.text(name);
    this.#out.section(section);
  }

  finish(): Buffer {
    return Buffer.concat([Uint8Array.of(FORMAT), deflateSync(this.#out.bytes, COMPRESSION)]);
  }
}

function writeNumbers(out: ByteWriter, numbers: readonly number[]): void {
  out.count(numbers.length);
  numbers.forEach((number, i) => out.signed(BigInt(number - (numbers[i - 1] ?? 0))));
}

function writeCells(out: ByteWriter, cells: Column): void {
  let previous = 0n;
  for (const cell of cells) {
    out.signed(cell - previous);
    previous = cell;
  }
}

function readNumbers(reader: ByteReader): number[] {
  const numbers: number[] = [];
  let number = 0;
  for (let left = reader.count(); left > 0; left--) numbers.push((number += Number(reader.signed())));
  return numbers;
}

export interface OpenBlock {
  times: number[];
  /** Each series, still encoded. */
  sections: Map<string, Buffer>;
}

export function openBlock(data: Uint8Array): OpenBlock {
  if (data[0] !== FORMAT) throw new Error(`A newer offsetscope wrote this history (format ${data[0]}).`);
  const reader = new ByteReader(inflateSync(data.subarray(1), { chunkSize: 4096 }));
  const block: OpenBlock = { times: readNumbers(reader), sections: new Map() };
  while (!reader.done) block.sections.set(reader.text(), reader.section());
  return block;
}

/** Where each sample of a block goes among the times that are wanted; -1 for one that is not. */
export function slotsOf(block: OpenBlock, wanted: ReadonlyMap<number, number>): number[] {
  return block.times.map((time) => wanted.get(time) ?? -1);
}

export function indexOfTimes(times: readonly number[]): Map<number, number> {
  return new Map(times.map((time, slot) => [time, slot]));
}

/** Narrows a read to some columns. */
export type ColumnFilter = (lane: string, column: number) => boolean;

/** Decodes a section into a series of `length` samples. A cell that no block fills stays `NONE`. */
export function decodeInto(
  series: Series,
  length: number,
  section: Buffer,
  slots: readonly number[],
  wants?: ColumnFilter,
): void {
  const reader = new ByteReader(section);
  while (!reader.done) {
    const name = reader.text();
    for (const number of readNumbers(reader)) {
      if (wants && !wants(name, number)) {
        for (let left = slots.length; left > 0; left--) reader.count();
        continue;
      }
      const lane = laneOf(series, name);
      let column = lane.get(number);
      if (!column) lane.set(number, (column = new BigInt64Array(length).fill(NONE)));
      let cell = 0n;
      for (const slot of slots) {
        cell += reader.signed();
        if (slot >= 0) column[slot] = cell;
      }
    }
  }
}
