import type { TopicPartition } from '@/lib/model/snapshot';

/** Finds the item of a partition. A plan looks each one up many times, and a map by `partitionName` makes a string for each. */
export function indexByPartition<Item extends TopicPartition>(
  items: readonly Item[],
): (place: TopicPartition) => Item | undefined {
  const topics = new Map<string, Item[]>();
  for (const item of items) {
    let partitions = topics.get(item.topic);
    if (!partitions) topics.set(item.topic, (partitions = []));
    partitions[item.partition] = item;
  }
  return ({ topic, partition }) => topics.get(topic)?.[partition];
}
