import type { PartitionLog, TopicPartition } from '@/lib/model/snapshot';
import { zip } from './batches';
import { Fault } from './faults';
import type { Leaders } from './leaders';
import { readBounds } from './log-offsets';

/** The logs that one scan has read, by topic and partition number. */
export class Logs {
  private readonly topics = new Map<string, readonly PartitionLog[]>();

  constructor(readonly leaders: Leaders) {}

  of(topic: string): readonly PartitionLog[] {
    return this.topics.get(topic) ?? [];
  }

  /** Reads every partition of these topics, whose metadata must be loaded. */
  readTopics(names: readonly string[]): Promise<void> {
    const partitionsOf = (topic: string): TopicPartition[] =>
      this.leaders.topics.get(topic)?.partitions.map(({ partition }) => ({ topic, partition })) ?? [];
    return this.read(names.flatMap(partitionsOf));
  }

  /** Reads these distinct partitions, and replaces what was read of them before. */
  async read(partitions: readonly TopicPartition[]): Promise<void> {
    // A list that has been given out is never changed.
    const changed = new Map<string, PartitionLog[]>();
    for (const [{ topic, partition }, bounds] of zip(
      partitions,
      await readBounds(this.leaders, partitions),
    )) {
      const state = this.leaders.topics.get(topic)?.partitions[partition];
      const read = bounds instanceof Fault ? null : bounds;
      const logs = changed.get(topic) ?? [...this.of(topic)];
      changed.set(topic, logs);
      logs[partition] = {
        partition,
        leader: state && state.leader >= 0 ? state.leader : null,
        leaderEpoch: state && state.leaderEpoch >= 0 ? state.leaderEpoch : null,
        logStart: read?.logStart ?? null,
        end: read?.end ?? null,
        lastStable: read?.lastStable ?? null,
        problem: bounds instanceof Fault ? bounds.problem : null,
      };
    }
    for (const [topic, logs] of changed) this.topics.set(topic, logs);
  }
}
