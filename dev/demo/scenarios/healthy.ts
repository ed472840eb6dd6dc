import { startMembers } from '../members';
import { backlogEnds } from '../topics';
import type { Scenario } from './scenario';

const GROUPS = [
  { id: 'email-sender', topic: 'orders', count: 2 },
  { id: 'live-alerts', topic: 'clicks', count: 1 },
  { id: 'fraud-check', topic: 'orders', count: 1 },
] as const;

/** Groups that keep up. Nobody has declared the policy of email-sender. */
export const healthy: Scenario = {
  profiles: [
    {
      groups: 'live-alerts',
      policy: 'latest',
      client: 'kafkajs',
      commits: 'after-processing',
      owner: 'storefront',
    },
    {
      groups: 'fraud-check',
      policy: 'earliest',
      client: 'kafkajs',
      commits: 'after-processing',
      owner: 'risk',
    },
  ],
  async seed(shop) {
    await Promise.all(GROUPS.map(({ id, topic }) => shop.leaveCommits(id, topic, backlogEnds(topic))));
  },
  async start(shop) {
    await Promise.all(GROUPS.map(({ id, topic, count }) => startMembers(shop, id, topic, { count })));
  },
};
