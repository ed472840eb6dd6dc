import { expect, test } from 'vitest';
import { freePort } from '@/dev/kafka/ports';
import { cliJson, configFile, runCli, scratchFile } from '@/tests/support/offsetscope';
import { aGroup, aSnapshot, aTopic, snapshotFile } from '@/tests/support/snapshots';

const HOSTILE = 'a\u001b[2J\u009b\nb';
const topics = [aTopic('orders', [[700, 1000]])];
const file = snapshotFile(
  aSnapshot(topics, [aGroup('etl', { orders: [100] }), aGroup(HOSTILE, { orders: [0] })]),
);

test('JSON has the documented shape', async () => {
  const { scannedAt, groups } = await cliJson(['describe', '--from', file, '--group', 'etl']);
  expect(scannedAt).toBe('2026-03-04T09:00:00.000Z');
  expect(groups).toMatchObject([
    {
      ...{ id: 'etl', state: 'Empty', type: 'classic', members: [], lag: '300', lost: '600', partial: false },
      findings: [{ kind: 'retention-gap', severity: 'critical', message: expect.stringContaining('600') }],
      partitions: [
        {
          ...{ topic: 'orders', partition: 0, position: 'below-start', committed: '100' },
          ...{ logStart: '700', end: '1000', lastStable: '1000', lag: '300', lost: '600' },
        },
      ],
    },
  ]);
  expect(groups[0].partitions[0].forecast).toEqual({
    earliest: { action: 'reset', startsAt: '700', reads: '300', skips: '0' },
    latest: { action: 'reset', startsAt: '1000', reads: '0', skips: '300' },
    none: { action: 'fail', error: 'OffsetOutOfRangeException' },
  });
});

test('text has a row for each partition, and no control characters', async () => {
  const { stdout } = await runCli(['describe', '--from', file]);
  expect(stdout).toMatch(/orders +0 +below-start +100 +700 +1000 +300 +600 +reads 300 +skips 300 +fails/);
  expect(stdout).toContain('Group a\\u001b[2J\\u009b\\u000ab:');
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test('a group that a silent broker may hold is not called missing', async () => {
  const problems = [{ code: 'unreachable', message: 'Broker 2 did not list its groups.' }] as const;
  const partial = snapshotFile(aSnapshot(topics, [], { problems }));
  const { exitCode, stderr } = await runCli(['describe', '--from', partial, '--group', 'etl']);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Cannot tell if etl exists')]);
});

test('an unreachable cluster is exit status 3', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  expect(await runCli(['describe', '--bootstrap-server', address])).toEqual({
    exitCode: 3,
    stdout: '',
    stderr: expect.stringContaining(address),
  });
});

const cluster = (name: string, rest = {}) => ({ name, bootstrapServers: '127.0.0.1:1', ...rest });
const withConfig = (config: object) => ['--config', configFile(config)];

test.each([
  ['no cluster', [], '--bootstrap-server'],
  ['an address without a port', ['--bootstrap-server', 'kafka'], 'host:port'],
  ['an unknown flag', ['--grup', 'etl'], '--group'],
  ['an unknown group', ['--from', file, '--group', 'ghost'], 'ghost does not exist'],
  ['an empty id', ['--from', file, '--group', ''], 'empty'],
  ['a missing file', ['--from', 'nothing.json'], 'nothing.json'],
  ['two clusters and no choice', withConfig({ clusters: [cluster('eu'), cluster('us')] }), 'eu and us'],
  ['a misspelt key', withConfig({ clusters: [cluster('eu', { allowWrite: true })] }), 'allowWrite'],
  ['a duration without a unit', withConfig({ interval: 10 }), 'interval: Expected a duration'],
  [
    'a secret that is not set',
    withConfig({
      clusters: [cluster('eu', { sasl: { mechanism: 'plain', username: 'u', password: { env: 'UNSET' } } })],
    }),
    'UNSET',
  ],
])('%s is exit status 2, with the cause', async (_, args, cause) => {
  expect(await runCli(['describe', ...args])).toEqual({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test('broken YAML is named by its line, without quoting a secret on it', async () => {
  const config = scratchFile('offsetscope.yaml', 'clusters:\n  - password: hunter2: x\n');
  const { stderr } = await runCli(['describe', '--config', config]);
  expect(stderr).toContain('line 2');
  expect(stderr).not.toContain('hunter2');
});
