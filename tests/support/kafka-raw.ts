// Requests that kafkajs lacks, written with its encoder so that tests do not lean on the codec they check.
import { createRequire } from 'node:module';
import type { Kafka } from 'kafkajs';

const require = createRequire(import.meta.url);
const Encoder = require('kafkajs/src/protocol/encoder');
const Decoder = require('kafkajs/src/protocol/decoder');
const queue = require('kafkajs/src/network/requestQueue').prototype;

// Left alone, every idle kafkajs connection re-arms a zero timer for ever.
const scheduleCheck = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

export interface RawCommit {
  topic: string;
  partition: number;
  /** Anything goes, as it does on the broker: negative, below the start, beyond the end. */
  offset: number | bigint;
  leaderEpoch?: number;
  metadata?: string;
}

export interface StoredCommit {
  topic: string;
  partition: number;
  offset: bigint;
  /** -1 for none. */
  leaderEpoch: number;
  metadata: string;
}

export function rawRequests(kafka: Kafka) {
  const createCluster = Object.getOwnPropertySymbols(kafka).find((key) =>
    key.description?.endsWith('createCluster'),
  )!;
  const cluster = Reflect.get(kafka, createCluster)({ allowAutoTopicCreation: false });

  async function coordinatorOf(group: string) {
    await cluster.connect();
    await cluster.refreshMetadataIfNecessary();
    return cluster.findGroupCoordinator({ groupId: group });
  }

  async function askCoordinator(group: string, apiKey: number, apiVersion: number, body: unknown) {
    const coordinator = await coordinatorOf(group);
    const { payload } = await coordinator.connectionPool.send({
      request: { apiKey, apiVersion, apiName: `Api${apiKey}`, encode: async () => body },
      response: {
        decode: async (bytes: Buffer) => ({ payload: bytes }),
        parse: async (data: unknown) => data,
      },
    });
    const answer = new Decoder(payload);
    answer.readInt32();
    return answer;
  }

  /** OffsetCommit v6, the first with a leader epoch. */
  async function commit(group: string, commits: readonly RawCommit[]): Promise<void> {
    const topics = [...new Set(commits.map(({ topic }) => topic))];
    const body = new Encoder().writeString(group).writeInt32(-1).writeString('').writeInt32(topics.length);
    for (const topic of topics) {
      const rows = commits.filter((row) => row.topic === topic);
      body.writeString(topic).writeInt32(rows.length);
      for (const { partition, offset, leaderEpoch = -1, metadata = '' } of rows) {
        body.writeInt32(partition).writeInt64(String(offset)).writeInt32(leaderEpoch).writeString(metadata);
      }
    }
    const answer = await askCoordinator(group, 8, 6, body);
    answer.readArray(() => {
      const topic = answer.readString();
      answer.readArray(() => {
        const [partition, error] = [answer.readInt32(), answer.readInt16()];
        if (error !== 0) throw new Error(`Commit of ${topic}-${partition} failed with error ${error}`);
      });
    });
  }

  /** OffsetFetch v5, the first with a leader epoch. */
  async function commits(group: string): Promise<StoredCommit[]> {
    const answer = await askCoordinator(group, 9, 5, new Encoder().writeString(group).writeInt32(-1));
    const rows: StoredCommit[] = [];
    answer.readArray(() => {
      const topic = answer.readString();
      answer.readArray(() => {
        const partition = answer.readInt32();
        const offset = BigInt(answer.readInt64().toString());
        rows.push({
          topic,
          partition,
          offset,
          leaderEpoch: answer.readInt32(),
          metadata: answer.readString() ?? '',
        });
        answer.readInt16();
      });
    });
    const error = answer.readInt16();
    if (error !== 0) throw new Error(`Reading the commits of ${group} failed with error ${error}`);
    return rows.sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
  }

  /** The only member of a classic group, with any bytes. Without an assignment, the rebalance never completes. */
  async function join(groupId: string, protocolType: string, metadata: Buffer, memberAssignment?: Buffer) {
    const coordinator = await coordinatorOf(groupId);
    const timeouts = { sessionTimeout: 600_000, rebalanceTimeout: 600_000 };
    const groupProtocols = [{ name: 'sessioned', metadata }];
    const { memberId, generationId } = await coordinator.joinGroup({
      groupId,
      protocolType,
      groupProtocols,
      ...timeouts,
    });
    if (memberAssignment) {
      await coordinator.syncGroup({
        groupId,
        generationId,
        memberId,
        groupAssignment: [{ memberId, memberAssignment }],
      });
    }
    return { leave: (): Promise<void> => coordinator.leaveGroup({ groupId, memberId }) };
  }

  return { commit, commits, join, close: (): Promise<void> => cluster.disconnect() };
}
