import type { Scenario } from './scenario';

const GROUP = 'orders-etl';

/** It was stopped for too long: the log starts of two partitions have passed its commits. */
export const retentionGap: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'latest', client: 'java', commits: 'after-processing', owner: 'data-platform' },
  ],
  async seed(shop) {
    await shop.leaveCommits(GROUP, 'orders', [1_200, 2_150, 3_900, 4_400]);
    await shop.moveLogStarts('orders', [3_600, 3_400, 2_800, 3_100]);
  },
};
