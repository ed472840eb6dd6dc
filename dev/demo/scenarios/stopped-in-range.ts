import { backlogEnds } from '../topics';
import type { Scenario } from './scenario';

const GROUP = 'warehouse-sync';

/** Stopped with valid commits, so no policy changes what it does next. */
export const stoppedInRange: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'earliest', client: 'librdkafka', commits: 'auto', owner: 'logistics' },
  ],
  seed: (shop) => shop.leaveCommits(GROUP, 'inventory', backlogEnds('inventory', 310)),
};
