import type { RecordPage, RecordQuery } from '@/lib/api/records';
import type { RegistrySettings } from '@/lib/config/records';
import { Failure } from '@/lib/errors';
import type { Plan } from '@/lib/resets/plan/plan';
import type { Cluster, LiveCluster } from '@/lib/runtime/cluster';
import { readPage } from './page';
import { SchemaRegistry } from './registry';
import { showRecords } from './show';
import { skippedRanges } from './skipped';
import { assertOneStart } from './start';

const registries = new WeakMap<RegistrySettings, SchemaRegistry>();

function registryFor(settings: RegistrySettings): SchemaRegistry {
  const registry = registries.get(settings) ?? new SchemaRegistry(settings);
  registries.set(settings, registry);
  return registry;
}

export function requireRecords(cluster: Cluster): LiveCluster {
  if (cluster.source === 'live' && cluster.config.records.enabled) return cluster;
  const why =
    cluster.source === 'live'
      ? `Record contents are switched off for ${cluster.name} in its configuration.`
      : 'This is a recording, which holds no records. Connect to the cluster.';
  throw new Failure('forbidden', 'records-off', why);
}

export async function browse(
  cluster: Cluster,
  query: RecordQuery,
  findPlan: (id: string) => Promise<Plan>,
): Promise<RecordPage> {
  const { client, config } = requireRecords(cluster);
  assertOneStart(query);
  const range =
    query.plan === undefined || query.cursor !== undefined
      ? query.range
      : skippedRanges(await findPlan(query.plan)).filter(({ topic }) => topic === query.topic);
  const page = await readPage(client, { ...query, range });
  const { schemaRegistry } = config.records;
  return { ...page, records: await showRecords(page.records, schemaRegistry && registryFor(schemaRegistry)) };
}
