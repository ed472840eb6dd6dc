import { setTimeout as sleep } from 'node:timers/promises';
import { startMembers } from '../members';
import type { Scenario } from './scenario';

const GROUP = 'search-indexer';
const INDEXING_MS = 160;

/** It reads about 19 clicks a second while 30 arrive. */
export const fallingBehind: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'earliest', client: 'kafkajs', commits: 'after-processing', owner: 'search' },
  ],
  seed: (shop) => shop.leaveCommits(GROUP, 'clicks', [5_900, 6_250, 6_100]),
  start: (shop) => startMembers(shop, GROUP, 'clicks', { handle: () => sleep(INDEXING_MS) }),
};
