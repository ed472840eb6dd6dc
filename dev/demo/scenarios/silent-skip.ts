import { startMembers } from '../members';
import type { Scenario } from './scenario';

const GROUP = 'price-watcher';

/** It comes back below the log start while the dashboard watches, jumps to the end, and then looks healthy. */
export const silentSkip: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'latest', client: 'kafkajs', commits: 'after-processing', owner: 'storefront' },
  ],
  async seed(shop) {
    await shop.leaveCommits(GROUP, 'prices', [250]);
    await shop.moveLogStarts('prices', [400]);
  },
  afterFirstScan: (shop) => startMembers(shop, GROUP, 'prices', { fromBeginning: false }),
};
