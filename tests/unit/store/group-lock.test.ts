import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { withGroupLock } from '@/lib/resets/lock';
import { takeLease, type Lease } from '@/lib/resets/tables/locks';
import { openStore } from '@/lib/store/store';

const GROUP = { cluster: 'default', clusterId: null, group: 'g' };

/** Tries the lock while a live lease with our own process id is stored, under the host that `hostOf` gives. */
async function tryBeside(hostOf: (ours: string) => string) {
  const store = await openStore('', 'memory');
  const ours = await withGroupLock(store, GROUP, 0, () =>
    store.withTables<{ plan_locks: Lease }>().selectFrom('plan_locks').selectAll().executeTakeFirstOrThrow(),
  );
  await takeLease(store, { ...ours, token: 'theirs', host: hostOf(ours.host) });
  return withGroupLock(store, GROUP, 0, async () => 'taken').catch((error) => error.code);
}

test('the lease of a former process with our id is taken at once', async () => {
  expect(await tryBeside((ours) => ours)).toBe('taken');
});

test("another container on the host's network keeps its lease, though it has our name and id", async () => {
  const elsewhere = (ours: string) => ours.replace(/pid:\[\d+\]$/, 'pid:[1]');
  expect(await tryBeside(process.platform === 'linux' ? elsewhere : () => `${hostname()}-2`)).toBe(
    'group-busy',
  );
});
