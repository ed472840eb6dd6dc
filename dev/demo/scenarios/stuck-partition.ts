import { startMembers } from '../members';
import { backlogEnds } from '../topics';
import type { Scenario } from './scenario';

const GROUP = 'payments-ledger';
const PARTITION = 3;

/** One payment is not JSON. The consumer pauses that partition at it, and keeps up on the other five. */
export const stuckPartition: Scenario = {
  profiles: [
    { groups: GROUP, policy: 'earliest', client: 'kafkajs', commits: 'after-processing', owner: 'payments' },
  ],
  async seed(shop) {
    const poison = { partition: PARTITION, key: 'order-0', value: '<html>502 Bad Gateway</html>' };
    await shop.producer.send({ topic: 'payments', messages: [poison] });
    await shop.write('payments', PARTITION, 890);
    await shop.leaveCommits(GROUP, 'payments', backlogEnds('payments'));
  },
  start: (shop) =>
    startMembers(shop, GROUP, 'payments', {
      count: 2,
      async handle({ message, pause }) {
        try {
          JSON.parse(String(message.value));
        } catch (error) {
          pause();
          // kafkajs would end the consumer on a SyntaxError.
          throw new Error('The payment is not JSON', { cause: error });
        }
      },
    }),
};
