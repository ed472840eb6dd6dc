import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rememberGroups, firstSeenOf } from '@/lib/profiles/first-seen';
import { clusterKey } from '@/lib/store/cluster-key';
import { openStore } from '@/lib/store/store';
import { aGroup, aSnapshot } from '@/tests/support/snapshots';

test('a group first seen through one connection shows at once through another', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'offsetscope-'));
  const [writer, reader] = [await openStore(folder, 'create'), await openStore(folder, 'create')];
  onTestFinished(async () => {
    await Promise.all([writer.destroy(), reader.destroy()]);
    rmSync(folder, { recursive: true });
  });
  const snapshot = aSnapshot([], [aGroup('etl')], { scannedAt: 1000 });
  const key = clusterKey(snapshot.clusterId, 'shop');
  expect((await firstSeenOf(reader, key)).size).toBe(0);

  await rememberGroups(writer, 'shop', snapshot);
  expect((await firstSeenOf(reader, key)).get('etl')?.firstSeenAt).toBe(1000);
});
