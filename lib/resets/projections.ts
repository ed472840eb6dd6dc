import { Failure } from '@/lib/errors';
import { clamp } from './plan/changes';
import type { Plan } from './plan/plan';
import type { Answers } from './plan/read-back';
import type { Reading } from './plan/record';
import type { Found } from './plan/targets';
import { tagsOf, type ProjectionState } from '@/lib/sources/projections/state';
import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import { Journal } from '@/lib/sources/projections/sql/journal';
import type { ProjectionStore } from '@/lib/sources/projections/sql/store';
import { swapRows, type Swap } from '@/lib/sources/projections/sql/swap';
import { requireLive, type Cluster } from '@/lib/runtime/cluster';

function storeOf(cluster: Cluster, { store }: ProjectionState): ProjectionStore {
  const found = requireLive(cluster).projectionStores.find(({ config }) => config.name === store);
  if (found) return found;
  throw new Failure('not-found', 'unknown-store', `No projection store is named ${store}.`);
}

/** A mistyped projection must not be taken for a Kafka group that is yet to be created. */
export function assertNotMissingProjection(cluster: Cluster, id: string, { group }: Reading): void {
  if (group || cluster.source !== 'live') return;
  const store = cluster.projectionStores.find((each) => each.nameIn(id) !== null);
  if (!store) return;
  const message = `The store ${store.config.name} has no row of ${store.nameIn(id)}. Check the spelling, or declare it under projections.`;
  throw new Failure('not-found', 'group-not-found', message);
}

/** From each key to the tag that it reads. */
function tagsByKey(projection: ProjectionState): Map<string, string> {
  return new Map(tagsOf(projection).map(({ key, backlog }) => [key, backlog.tag]));
}

/** The offset that makes each tag's first event at or after `time` the next to be read. */
export function orderingsAt(
  cluster: Cluster,
  projection: ProjectionState,
  scope: readonly TopicPartition[],
  time: number,
): Promise<Map<string, Found>> {
  const tags = tagsByKey(projection);
  return Journal.open(storeOf(cluster, projection).config, async (journal) => {
    const found = new Map<string, Found>();
    for (const place of scope) {
      const first = await journal.firstSince(tags.get(place.topic) ?? place.topic, time);
      found.set(partitionName(place), { offset: first === null ? null : first - 1n });
    }
    return found;
  });
}

/** Counts a journal's events after every offset that the plan's distances are measured between. */
export async function withEventsCounted(
  cluster: Cluster,
  { changes }: Plan,
  reading: Reading,
): Promise<Reading> {
  const projection = reading.group?.projection;
  if (projection?.source !== 'journal' || cluster.source !== 'live') return reading;
  const tags = tagsByKey(projection);
  const topics = new Map(reading.snapshot.topics);
  await Journal.open(storeOf(cluster, projection).config, async (journal) => {
    for (const change of changes) {
      const [topic, tag] = [topics.get(change.topic), tags.get(change.topic)];
      const log = topic?.partitions[0];
      if (!topic || tag === undefined || !log || log.end === null) continue;
      const from = clamp(reading.commitOf(change)?.offset ?? 0n, 0n, log.end);
      const eventsAfter = await journal.countsAfter(tag, [from, change.to ?? 0n, log.end]);
      topics.set(topic.name, { ...topic, partitions: [{ ...log, eventsAfter }] });
    }
  });
  return { ...reading, snapshot: { ...reading.snapshot, topics } };
}

/** Writes a plan over the very rows that the guards passed. With no answer to the commit, it gives none. */
export async function swap(
  cluster: Cluster,
  projection: ProjectionState,
  { changes }: Plan,
): Promise<Answers> {
  const store = storeOf(cluster, projection);
  const rows = new Map(store.rowsBehind(projection).map((row) => [row.key, row]));
  const swaps = changes.map((change): Swap => {
    const { topic, to } = change;
    if (projection.source === 'journal') {
      const after = to === null ? null : { offset: String(to), manifest: 'SEQ', mergeable: false };
      return { key: topic, before: rows.get(topic), after };
    }
    const key = partitionName(change);
    const after = to === null ? null : { offset: String(to - 1n), manifest: 'LNG', mergeable: true };
    return { key, before: rows.get(key), after };
  });
  const outcome = await swapRows(store.config, projection.name, swaps);
  if (outcome === 'unknown') return new Map();
  const answer = outcome === 'written' ? null : { message: outcome.refused };
  return new Map(changes.map((change) => [partitionName(change), answer]));
}
