import type { EachMessagePayload } from 'kafkajs';
import type { Shop } from './shop';
import type { TopicName } from './topics';

interface MemberOptions {
  count?: number;
  /** kafkajs's reset policy: earliest, or else latest. */
  fromBeginning?: boolean;
  /** Records are acknowledged unread without it. */
  handle?: (payload: EachMessagePayload) => Promise<void>;
}

/** Real kafkajs consumers. They fetch in bursts, as a tuned service does, which also keeps the demo light. */
export async function startMembers(
  shop: Shop,
  groupId: string,
  topic: TopicName,
  { count = 1, fromBeginning = true, handle }: MemberOptions = {},
): Promise<void> {
  const members = Array.from({ length: count }, (_, index) => {
    const consumer = shop.client(`${groupId}-${index + 1}`).consumer({
      groupId,
      minBytes: 16_384,
      maxBytesPerPartition: 32_768,
      maxWaitTimeInMs: 2000,
      heartbeatInterval: 2000,
      // A restarted demo waits this long for the members of the last one to be dropped.
      sessionTimeout: 15_000,
      allowAutoTopicCreation: false,
    });
    return shop.join(
      consumer,
      { topic, fromBeginning },
      {
        autoCommitInterval: 2000,
        partitionsConsumedConcurrently: 6,
        eachMessage: async (payload) => handle?.(payload),
      },
    );
  });
  await Promise.all(members);
}
