import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { messageOf } from '@/lib/errors';
import type { Capabilities } from '@/lib/model/capabilities';
import { policyDurationMs } from '@/lib/model/clients';
import { partitionName, type Snapshot } from '@/lib/model/snapshot';
import { answer, supposedRows, type Sizes, type WhatIf } from './what-if';
import { suppose, type Question, type Supposition } from './scenarios';
import type { ClusterQuery } from '@/lib/monitor/query';
import { isoTime } from '@/lib/text/time';
import { withFirstWithin } from '@/lib/profiles/time-lookups';

const MOST_LOOKUPS_PER_SCAN = 30;

/** Viewers who ask the same during one scan share one request, and all of them together have a limit. */
class LookupsPerScan<Value> {
  readonly #byScan = new WeakMap<Snapshot, Map<string, Promise<Value>>>();

  get(scan: Snapshot, key: string, lookUp: () => Promise<Value>): Promise<Value> | undefined {
    const lookups = this.#byScan.get(scan) ?? new Map<string, Promise<Value>>();
    this.#byScan.set(scan, lookups);
    if (!lookups.has(key) && lookups.size < MOST_LOOKUPS_PER_SCAN) lookups.set(key, lookUp());
    return lookups.get(key);
  }
}

const sizeLookups = new LookupsPerScan<Sizes>();
const timeLookups = new LookupsPerScan<Snapshot>();

function noSizes(problem: string): Sizes {
  return { bytes: new Map(), problem };
}

export async function whatIf(
  cluster: { query: Pick<ClusterQuery, 'current'>; client: ClusterClient; can: Capabilities },
  question: Question,
): Promise<WhatIf & { scannedAt: string }> {
  const { can, client, query } = cluster;
  const supposition = suppose(await query.current(), question);
  const { snapshot, profile, topics, added } = supposition;
  const scannedAt = isoTime(snapshot.scannedAt);
  if (added !== undefined || !can.askBrokers) {
    const problem = added === undefined ? 'A recording has no sizes.' : 'These records do not exist yet.';
    return { scannedAt, ...answer(question, supposition, noSizes(problem)) };
  }
  const key = topics.toSorted().join();
  const durationMs = profile.policy && policyDurationMs(profile.policy);
  const [
    sizes = noSizes(
      'Too many what-if requests have been made since the last scan. Try again after the next scan for sizes.',
    ),
    timed = snapshot,
  ] = await Promise.all([
    sizeLookups.get(snapshot, key, () => sizesOf(client, supposition)),
    durationMs === null
      ? undefined
      : timeLookups.get(snapshot, `${durationMs} ${key}`, () =>
          withFirstWithin(snapshot, client, new Map([[durationMs, new Set(topics)]])),
        ),
  ]);
  return { scannedAt, ...answer(question, { ...supposition, snapshot: timed }, sizes) };
}

async function sizesOf(client: ClusterClient, supposition: Supposition): Promise<Sizes> {
  const rows = supposedRows(supposition);
  const local = rows.filter(({ topic }) => !supposition.snapshot.topics.get(topic)?.retention?.tiered);
  const bytes = new Map<string, number>();
  let problem = local.length < rows.length ? 'Brokers do not report the size of tiered storage.' : null;
  try {
    for (const result of await client.partitionSizes(local)) {
      if (result.problem) problem ??= result.problem.message;
      else bytes.set(partitionName(result), result.value);
    }
  } catch (error) {
    problem = messageOf(error);
  }
  return { bytes, problem };
}
