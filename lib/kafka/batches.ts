import { append } from '@/lib/collections';
import type { TopicPartition } from '@/lib/model/snapshot';
import { Fault, kafkaFault, LEFT_OUT } from './faults';

/** Sends the items in requests of a bounded size, all at once, and joins the answers in order. */
export async function inChunks<Item, Answer>(
  items: readonly Item[],
  size: number,
  ask: (chunk: readonly Item[]) => Promise<readonly Answer[]>,
): Promise<Answer[]> {
  const chunks: Promise<readonly Answer[]>[] = [];
  for (let from = 0; from < items.length; from += size) chunks.push(ask(items.slice(from, from + size)));
  // `flat` is many times slower.
  return ([] as Answer[]).concat(...(await Promise.all(chunks)));
}

/** Pairs each item with the answer in its place. */
export function zip<Item, Answer>(
  items: readonly Item[],
  answers: readonly Answer[],
): [Item, Answer | Fault][] {
  return items.map((item, index) => [item, index < answers.length ? (answers[index] as Answer) : LEFT_OUT]);
}

/** Nests partitions under their topics, as requests have them. */
export function byTopic<Item extends TopicPartition, Row>(
  items: readonly Item[],
  toRow: (item: Item) => Row,
): { name: string; partitions: Row[] }[] {
  const topics = new Map<string, Row[]>();
  for (const item of items) append(topics, item.topic, toRow(item));
  return Array.from(topics, ([name, partitions]) => ({ name, partitions }));
}

/** The row of a response for each item, or its error. The partitions must be distinct. */
export function matchPartitions<Row extends { partition: number; error?: number }>(
  items: readonly TopicPartition[],
  topics: readonly { name: string; partitions: readonly Row[] }[],
): (Row | Fault)[] {
  const rows = new Map<string, Map<number, Row>>();
  for (const { name, partitions } of topics) {
    const ofTopic = rows.get(name) ?? new Map<number, Row>();
    rows.set(name, ofTopic);
    for (const row of partitions) if (!ofTopic.has(row.partition)) ofTopic.set(row.partition, row);
  }
  return items.map(({ topic, partition }) => {
    const row = rows.get(topic)?.get(partition);
    if (row === undefined) return LEFT_OUT;
    return row.error ? kafkaFault(row.error) : row;
  });
}

/** The row of a response for each group id. */
export function matchGroups<Row extends { id: string }>(
  ids: readonly string[],
  rows: readonly Row[],
): (Row | Fault)[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => byId.get(id) ?? LEFT_OUT);
}

/** Changes the answers and leaves the faults. */
export function mapAnswers<Answer, Value>(
  answers: readonly (Answer | Fault)[],
  change: (answer: Answer) => Value | Fault,
): (Value | Fault)[] {
  return answers.map((answer) => (answer instanceof Fault ? answer : change(answer)));
}

/** ListOffsets and Fetch take a partition once in a request, so repeats go in further ones. */
export async function withoutRepeats<Item extends TopicPartition, Answer>(
  items: readonly Item[],
  ask: (distinct: readonly Item[]) => Promise<readonly (Answer | Fault)[]>,
): Promise<(Answer | Fault)[]> {
  const seen = new Map<string, number>();
  const rounds = new Map<number, { item: Item; index: number }[]>();
  items.forEach((item, index) => {
    const key = `${item.topic}-${item.partition}`;
    const round = seen.get(key) ?? 0;
    seen.set(key, round + 1);
    append(rounds, round, { item, index });
  });
  const answers = new Array<Answer | Fault>(items.length);
  for (const round of rounds.values()) {
    for (const [{ index }, answer] of zip(round, await ask(round.map(({ item }) => item))))
      answers[index] = answer;
  }
  return answers;
}
