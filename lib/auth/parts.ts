import type { Logger } from 'pino';
import type { Config } from '@/lib/config/config';
import type { Store } from '@/lib/store/store';

/** All that signing in needs. */
export interface AuthParts {
  config: Config;
  store: Store;
  log: Logger;
}
