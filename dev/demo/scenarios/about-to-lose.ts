import type { Scenario } from './scenario';

const GROUP = 'click-archiver';

/** Stopped over 5 h behind on a topic that keeps 6 h. Leave the demo running, and retention does pass it. */
export const aboutToLose: Scenario = {
  profiles: [{ groups: GROUP, policy: 'earliest', client: 'franz-go', owner: 'data-platform' }],
  seed: (shop) => shop.leaveCommits(GROUP, 'clicks', [310, 420, 360]),
};
