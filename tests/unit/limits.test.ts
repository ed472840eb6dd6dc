// The other limits are tested beside their subjects: a plan's partitions in plan.test.ts, a page's rows in
// server/api.test.ts, a record in records/contents.test.ts and a batch in kafka-codec.test.ts.
import { truncateSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { readTextFile } from '@/lib/text-file';
import { patternProblem } from '@/lib/model/pattern';
import { BIN, runCli, scratchFile, startServer } from '@/tests/support/offsetscope';

const MB = 1024 * 1024;
const TABLE = 'GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\nbilling orders 0 5 9 4\n';

function sparseFile(bytes: number) {
  const path = scratchFile('large', '');
  truncateSync(path, bytes);
  return path;
}

test('a request body may have 32 MB, and not a byte more', async () => {
  const server = await startServer([], { waitForScan: false });
  onTestFinished(async () => void (await server.stop()));
  const post = (bytes: number) =>
    fetch(`${server.url}/api/v1/explain`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: new Blob([JSON.stringify({ text: TABLE }).padEnd(bytes)]).stream(),
      duplex: 'half',
    } as RequestInit);
  expect((await post(32 * MB)).status).toBe(200);
  const refused = await post(32 * MB + 1);
  expect([refused.status, await refused.text()]).toEqual([413, expect.stringContaining('limit of 32 MB')]);
});

test('a body of millions of wrong items is refused within a small heap', async () => {
  const scope = { topic: 'orders', partitions: Array(100_000).fill('') };
  const env = { NODE_OPTIONS: '--max-old-space-size=256' };
  const server = await startServer(['--from', scratchFile('table', TABLE)], { env });
  onTestFinished(async () => void (await server.stop()));
  const response = await fetch(`${server.url}/api/v1/clusters/default/plans`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ group: 'billing', to: { mode: 'latest' }, topics: Array(30).fill(scope) }),
  });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining('topics[0]')]);
});

test('a file of settings or offsets may have 32 MB, and not a byte more', () => {
  expect(readTextFile(sparseFile(32 * MB)).length).toBe(32 * MB);
  expect(() => readTextFile(sparseFile(32 * MB + 1))).toThrow('limit of 32 MB');
});

test('input without an end is refused at the limit, and a pipe below it is read whole', async () => {
  expect(() => readTextFile('/dev/zero')).toThrow('limit of 32 MB');
  const input = scratchFile('padded', '\n'.repeat(200_000) + TABLE);
  const script = 'cat "$0" | "$1" "$2" describe --from - --json';
  const { stdout } = await execa('sh', ['-c', script, input, process.execPath, BIN]);
  expect(JSON.parse(stdout).groups).toMatchObject([{ id: 'billing', lag: '4' }]);
});

test('a snapshot file of 256 MB is read', async () => {
  const path = scratchFile('largest.json', '{"format"');
  truncateSync(path, 256 * MB);
  expect((await runCli(['describe', '--from', path])).stderr).toContain('it is not valid JSON');
});

test('a pattern may have 1,000 characters, and no more', () => {
  expect(patternProblem('a'.repeat(1000))).toBeNull();
  expect(patternProblem('a'.repeat(1001))).toBe('The limit for a pattern is 1,000 characters');
});
