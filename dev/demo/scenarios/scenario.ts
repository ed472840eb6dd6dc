import type { z } from 'zod';
import type { profilesSchema } from '@/lib/config/profiles';
import type { projectionStoresSchema } from '@/lib/config/projections';
import type { Shop } from '../shop';

/** One story of the demo. */
export interface Scenario {
  /** Entries for `profiles:` in offsetscope.yaml. */
  profiles: NonNullable<z.input<typeof profilesSchema>>;
  /** Starts a database in the folder of offsetscope.yaml, and gives its entry for `projectionStores:`. */
  projectionStore?(folder: string): NonNullable<z.input<typeof projectionStoresSchema>>[number];
  /** Runs once, after the topics have their backlogs and before anything is live. */
  seed?(shop: Shop): Promise<void>;
  /** Starts what keeps running, and resolves once it does. */
  start?(shop: Shop): Promise<void>;
  /** For what the dashboard has to see happen. */
  afterFirstScan?(shop: Shop): Promise<void>;
}
