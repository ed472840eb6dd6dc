import { onTestFinished } from 'vitest';
import { StoreMonitor } from '@/lib/store/trouble';
import { openStore, type StoreMode } from '@/lib/store/store';

/** A store that is closed after the test, with what health would say of it. */
export async function open(dir: string, mode: StoreMode = 'create') {
  const monitor = new StoreMonitor();
  const store = await openStore(dir, mode, { monitor });
  onTestFinished(() => store.destroy());
  return { store, trouble: () => monitor.trouble(60_000) };
}
