import { truncateSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSnapshotFile, parseSnapshotFile } from '@/lib/recordings/snapshot-file';
import { UNDECLARED } from '@/lib/model/profile';
import { runCli, scratchFile } from '@/tests/support/offsetscope';
import { aGroup, aMember, aSnapshot, aTopic } from '@/tests/support/snapshots';

function recordingOf(id: string, commit: bigint, end: bigint) {
  const log = { logStart: 0n, end, lastStable: end, firstWithin: new Map([[60_000, null]]) };
  const group = aGroup(id, { orders: [commit] }, { members: [aMember(id, { orders: [0] })] });
  const profiles = new Map([[id, { ...UNDECLARED, note: id }]]);
  return { cluster: 'shop', snapshot: aSnapshot([aTopic('orders', [log])], [group]), profiles };
}

const sample = formatSnapshotFile(recordingOf('billing', 5n, 9n));

test('any id and any 64-bit offset come back as they were', () => {
  const offset = fc.bigInt({ min: 0n, max: 2n ** 63n - 1n });
  const id = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('__proto__'));
  fc.assert(
    fc.property(id, offset, offset, (...values) => {
      const recording = recordingOf(...values);
      expect(parseSnapshotFile(formatSnapshotFile(recording))).toEqual(recording);
    }),
    { seed: 1 },
  );
});

test('a group is written with the fields of version 1, and without its traits', () => {
  expect(Object.keys(JSON.parse(sample).groups[0]).join(' ')).toBe(
    'id state type protocolType assignor coordinator members commits problem',
  );
});

test.each([
  ['a newer format', sample.replace('"version":1', '"version":2'), /version 2\. Upgrade/],
  ['a cut file', sample.slice(0, -20), /not valid JSON/],
  ['other JSON', '{"groups":[]}', /not a snapshot/],
  [
    'an offset that may have been rounded',
    sample.replace('"offset":"5"', '"offset":5'),
    /commits\[0\]\.offset/,
  ],
  ['a sentinel', sample.replace('"offset":"5"', '"offset":"-1"'), /never negative/],
  ['a log that ends before it starts', sample.replace('"logStart":"0"', '"logStart":"10"'), /after end/],
])('%s is refused with its cause', (_, text, message) => {
  expect(() => parseSnapshotFile(text)).toThrow(message);
});

test('a file over the limit is refused without being read', async () => {
  const path = scratchFile('huge.json', '');
  truncateSync(path, 256 * 1024 * 1024 + 1);
  expect(await runCli(['describe', '--from', path])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('limit of 256 MB'),
  });
});
