import { backlogOf } from '../topics';
import type { Scenario } from './scenario';

const GROUP = 'refund-audit';

/** Its commit on refunds-0 is past the end, as after the topic was restored from an older backup. */
export const beyondEnd: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'none', client: 'java', commits: 'after-processing', owner: 'finance' },
  ],
  seed: (shop) =>
    shop.leaveCommits(GROUP, 'refunds', [backlogOf('refunds', 0) + 240, backlogOf('refunds', 1) - 25]),
};
