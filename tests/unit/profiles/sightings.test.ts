import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { assess } from '@/lib/monitor/assessment';
import { knowledgeOf } from '@/lib/model/knowledge';
import { UNDECLARED } from '@/lib/model/profile';
import { rememberGroups, sightingsOf } from '@/lib/profiles/sightings';
import { clusterKey } from '@/lib/store/cluster-key';
import { openStore } from '@/lib/store/store';
import { aGroup, aSnapshot } from '@/tests/support/snapshots';

test('a sighting written through one connection shows at once through another', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'offsetscope-'));
  const [writer, reader] = [await openStore(folder, 'create'), await openStore(folder, 'create')];
  onTestFinished(async () => {
    await Promise.all([writer.destroy(), reader.destroy()]);
    rmSync(folder, { recursive: true });
  });
  const snapshot = aSnapshot([], [aGroup('etl')], { scannedAt: 1000 });
  const key = clusterKey(snapshot.clusterId, 'shop');
  expect((await sightingsOf(reader, key)).size).toBe(0);

  const knowledge = knowledgeOf(snapshot, () => UNDECLARED);
  await rememberGroups(writer, 'shop')(assess(snapshot, knowledge));
  expect((await sightingsOf(reader, key)).get('etl')?.firstSeenAt).toBe(1000);
});
