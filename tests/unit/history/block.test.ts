import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockWriter, decodeInto, indexOfTimes, openBlock, slotsOf } from '@/lib/monitor/history/block';
import { shardOf, type Series } from '@/lib/monitor/history/series';

const cell = fc.oneof(
  fc.bigInt({ min: -2n, max: 300n }),
  fc.bigInt({ min: 0n, max: 2n ** 63n - 1n }),
  fc
    .tuple(fc.integer({ min: 6, max: 62 }), fc.bigInt({ min: -2n, max: 2n }))
    .map(([bits, off]) => 2n ** BigInt(bits) + off),
  fc.constant(2n ** 63n - 1n),
);
const name = fc.string({ unit: 'binary', maxLength: 8 });
const mapOf = <K, V>(key: fc.Arbitrary<K>, value: fc.Arbitrary<V>, minLength = 0) =>
  fc
    .uniqueArray(fc.tuple(key, value), { selector: ([k]) => k, minLength, maxLength: 4 })
    .map((all) => new Map(all));
const blocks = fc
  .uniqueArray(fc.integer({ min: 0, max: 2 ** 43 }), { minLength: 1, maxLength: 6 })
  .chain((times) => {
    const column = fc
      .array(cell, { minLength: times.length, maxLength: times.length })
      .map((cells) => BigInt64Array.from(cells));
    return fc.tuple(fc.constant(times), mapOf(name, mapOf(name, mapOf(fc.nat(), column, 1))));
  });

function decode(data: Uint8Array, times: number[]) {
  const block = openBlock(data);
  return new Map(
    [...block.sections].map(([name, section]) => {
      const series: Series = new Map();
      decodeInto(series, times.length, section, slotsOf(block, indexOfTimes(times)));
      return [name, series];
    }),
  );
}

test('any names, times and 64-bit offsets come back as they went in', () => {
  fc.assert(
    fc.property(blocks, ([times, all]) => {
      const writer = new BlockWriter(times);
      for (const [name, series] of all) writer.add(name, series);
      const data = writer.finish();
      expect(openBlock(data).times).toEqual(times);
      expect(decode(data, times)).toEqual(all);
    }),
    { seed: 5, numRuns: 300 },
  );
});

// Spelled out from the format's description. If this fails, stored history no longer opens.
const FORMAT_1 = Buffer.concat([
  Buffer.of(1),
  deflateSync(
    Buffer.from([
      ...[3, 0xd0, 0x0f, 20, 20], // times 1000, 1010 and 1020
      ...[1, 0x67, 21], // series "g", of 21 bytes
      ...[1, 0x74, 2, 0, 6], // lane "t", columns 0 and 3
      ...[1, 2, 3], // no commit, 0, unknown
      ...[0xd8, 0x04, 0], // 300, 300…
      ...[0xa6, 0xfb, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01], // …2^63 - 1
    ]),
  ),
]);

test('format 1 opens', () => {
  const lane = decode(FORMAT_1, [1000, 1010, 1020]).get('g')!.get('t')!;
  expect([...lane.get(0)!]).toEqual([-1n, 0n, -2n]);
  expect([...lane.get(3)!]).toEqual([300n, 300n, 9223372036854775807n]);
});

test('a read takes only the times that it asks for', () => {
  expect([...decode(FORMAT_1, [1010, 5000]).get('g')!.get('t')!.get(3)!]).toEqual([300n, -1n]);
});

test('a name stays in its shard', () => {
  // The CRC-32 of "123456789" is the standard check value, 0xCBF43926, which leaves 38 by 128.
  expect((['commits', 'logs', 'totals'] as const).map((family) => shardOf(family, '123456789'))).toEqual([
    38, 166, 294,
  ]);
});

test('a newer format and a damaged block are errors, not numbers', () => {
  expect(() => openBlock(Buffer.of(2, 0))).toThrow('A newer offsetscope');
  const damaged = Buffer.from(FORMAT_1);
  damaged[12]! ^= 1;
  expect(() => openBlock(damaged)).toThrow();
});
