import type { TopicPartition } from '@/lib/offsets/snapshot';
import { byTopic, matchPartitions, withoutRepeats } from './batches';
import { kafkaFault, type Fault } from './faults';
import type { Leaders } from './leaders';
import { AS_CONSUMER, Fetch, ISOLATION } from './protocol/log-apis';

const MAX_RESPONSE_BYTES = 16 * 1024 * 1024;
const NO_SESSION = { sessionId: 0, sessionEpoch: -1 };

export interface Fetched {
  /** The high watermark. */
  end: bigint;
  /** Record batches. The first may begin before the offset that was asked for, and the last may be cut short. */
  records: Buffer;
}

/**
 * Reads up to `bytesEach` from each offset without waiting for new records. Of a batch that is larger,
 * a broker sends the whole only for the first partition of a request that has any.
 */
export function fetchBatches(
  leaders: Leaders,
  positions: readonly (TopicPartition & { offset: bigint })[],
  bytesEach: number,
): Promise<(Fetched | Fault)[]> {
  return leaders.ask(positions, (connection, share) =>
    withoutRepeats(share, async (round) => {
      const { error, topics } = await connection.send(Fetch, {
        replicaId: AS_CONSUMER,
        maxWaitMs: 0,
        minBytes: 0,
        maxBytes: MAX_RESPONSE_BYTES,
        isolation: ISOLATION.read_uncommitted,
        ...NO_SESSION,
        topics: byTopic(round, (position) => ({
          partition: position.partition,
          currentLeaderEpoch: leaders.epochOf(position),
          offset: position.offset,
          logStart: -1n,
          maxBytes: bytesEach,
        })),
        forgottenTopics: [],
        rack: '',
      });
      if (error) throw kafkaFault(error);
      return matchPartitions(round, topics);
    }),
  );
}
