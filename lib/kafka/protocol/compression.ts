import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { messageOf } from '@/lib/errors';
import { LIMITS, megabytes } from '@/lib/limits';
import { MalformedData, Reader } from './bytes';

// Loaded on first use: most commands never read a record.
const require = createRequire(import.meta.url);

const LIMIT = LIMITS.decompressedBatchBytes;
const TOO_LARGE = `it is larger than the limit of ${megabytes(LIMIT)}`;

/** Java frames its Snappy blocks, after this and two version numbers. Other clients send one bare block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');

function gzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMIT });
  } catch (error) {
    throw error instanceof RangeError ? new Error(TOO_LARGE) : error;
  }
}

function snappy(bytes: Buffer): Buffer {
  const { uncompress }: typeof import('snappyjs') = require('snappyjs');
  const blocks: Buffer[] = [];
  if (bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) {
    const reader = new Reader(bytes.subarray(XERIAL_MAGIC.length + 8));
    while (reader.remaining > 0) blocks.push(reader.bytes(reader.int32()));
  } else {
    blocks.push(bytes);
  }
  const size = blocks.reduce((sum, block) => sum + new Reader(block).unsignedVarint(), 0);
  if (size > LIMIT) throw new Error(TOO_LARGE);
  return Buffer.concat(blocks.map((block) => uncompress(block)));
}

function lz4(bytes: Buffer): Buffer {
  const lz4js: typeof import('lz4js') = require('lz4js');
  const size = lz4js.decompressBound(bytes);
  if (size > LIMIT) throw new Error(TOO_LARGE);
  return Buffer.from(lz4js.decompress(bytes, size));
}

function zstd(bytes: Buffer): Buffer {
  const { Decompress }: typeof import('fzstd') = require('fzstd');
  const chunks: Uint8Array[] = [];
  let size = 0;
  new Decompress((chunk) => {
    size += chunk.length;
    if (size > LIMIT) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }).push(bytes, true);
  return Buffer.concat(chunks);
}

/** By the number in a batch's attributes. */
const CODECS = [(bytes: Buffer): Buffer => bytes, gzip, snappy, lz4, zstd];

export function decompress(codec: number, bytes: Buffer): Buffer {
  const inflate = CODECS[codec];
  if (inflate === undefined) throw new MalformedData(`a batch has the unknown compression type ${codec}`);
  try {
    return inflate(bytes);
  } catch (error) {
    throw new MalformedData(`a ${inflate.name} batch cannot be decompressed: ${messageOf(error)}`);
  }
}
