import { backlogEnds } from '../topics';
import type { Scenario } from './scenario';

const GROUP = 'invoice-export';

/** A nightly job with commits on two partitions of three, as when one is added between its runs. */
export const neverCommitted: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'latest', client: 'spring', commits: 'after-processing', owner: 'finance' },
  ],
  seed: (shop) => shop.leaveCommits(GROUP, 'invoices', backlogEnds('invoices', 160).slice(0, 2)),
};
