import { Failure } from '@/lib/errors';
import type { ScanScope } from '@/lib/kafka/cluster-client';
import { asOf } from './plan/approval';
import type { Plan } from './plan/plan';
import { readingOf, type PlanRecord, type Reading } from './plan/record';
import type { Rules } from './plan/review';
import { keepsCommits } from '@/lib/model/rows';
import { withTagsAsLogs } from '@/lib/sources/projections/reset-rules';
import { Glob } from '@/lib/text/glob';
import { requireLive, type Cluster } from '@/lib/runtime/cluster';
import type { Runtime } from '@/lib/runtime/runtime';
import { loadPlan } from './tables/plans';
import { assertNotMissingProjection } from './projections';

/** Where plans are made and applied. The server and the command differ in nothing else. */
export interface Desk {
  runtime: Runtime;
  cluster: Cluster;
}

/** Who does something to a plan. */
export interface Actor {
  /** The name for the audit. */
  user: string;
  /** Shared by one person's sign-ins and tokens. Empty when it could be anyone. */
  identities: readonly string[];
  /** False also for a token without an owner, which may ask for approval but cannot give it. */
  isPerson: boolean;
}

export function rulesOf(cluster: Cluster): Rules {
  if (cluster.source === 'file') {
    const readOnly = 'This is a recording. Connect to the cluster to change it.';
    return {
      readOnly,
      isProtected: () => false,
      quietPeriod: 0,
      requireReason: false,
      requireApproval: false,
    };
  }
  const { allowWrites, guards } = cluster.config;
  const globs = guards.protectedGroups.map((text) => new Glob(text));
  return {
    ...guards,
    readOnly: allowWrites
      ? null
      : `Set allowWrites for ${cluster.name} in the configuration, or serve with --allow-writes.`,
    isProtected: (group) => globs.some((glob) => glob.matches(group)),
  };
}

/** Asks Kafka afresh, never the collector. The first group is the one that the reading is of. */
export async function readGroup(
  cluster: Cluster,
  groups: readonly [string, ...string[]],
  wantsTopic?: (topic: string) => boolean,
): Promise<Reading> {
  const snapshot =
    cluster.source === 'live'
      ? await cluster.client.scan({ groups, alsoTopics: wantsTopic })
      : (await cluster.reader.read()).snapshot;
  for (const id of groups) {
    const problem = snapshot.groups.get(id)?.problem;
    if (!problem) continue;
    const kind = problem.code === 'not-authorised' ? 'forbidden' : 'unreachable';
    throw new Failure(kind, 'group-unreadable', `Cannot read group ${id}. ${problem.message}`);
  }
  const reading = readingOf(withTagsAsLogs(snapshot, groups[0]), groups[0], Date.now());
  assertNotMissingProjection(cluster, groups[0], reading);
  return reading;
}

/** Every group that `--all-groups` makes a plan for. */
export async function resettableGroups(cluster: Cluster): Promise<string[]> {
  const { groups, problems } = await requireLive(cluster).client.scan();
  const [problem] = problems;
  if (problem) throw new Failure('unreachable', 'groups-missing', problem.message);
  return [...groups.values()].filter((group) => keepsCommits(group) && !group.projection).map(({ id }) => id);
}

/** Undefined for none, which spares the scan the metadata of every topic in the cluster. */
export function topicsIn(partitions: readonly { topic: string }[]): ScanScope['alsoTopics'] {
  const topics = new Set(partitions.map(({ topic }) => topic));
  return topics.size > 0 ? (topic) => topics.has(topic) : undefined;
}

export const OTHER_CLUSTER = 'other-cluster';

/** Reads all that a plan concerns, and makes sure that this is the Kafka that it was made on. */
export async function readFor({ cluster }: Desk, { plan, renamed }: PlanRecord): Promise<Reading> {
  const others = renamed && !plan.unsettled && plan.secondLook === null ? [renamed.group] : [];
  const reading = await readGroup(cluster, [plan.group, ...others], topicsIn(plan.changes));
  const { clusterId } = reading.snapshot;
  if (plan.projection !== reading.group?.projection?.source) {
    throw new Failure(
      'refused',
      'group-replaced',
      `${plan.group} is no longer what plan ${plan.id} was made for. Preview it again.`,
    );
  }
  if (clusterId === plan.clusterId && (clusterId !== null || cluster.name === plan.cluster)) return reading;
  throw new Failure(
    'refused',
    OTHER_CLUSTER,
    `Plan ${plan.id} was made on the Kafka cluster ${plan.clusterId ?? plan.cluster}, and this is ${clusterId ?? cluster.name}. Its offsets mean nothing here.`,
  );
}

export async function recordOf({ runtime }: Desk, id: string): Promise<PlanRecord> {
  const record = await loadPlan(runtime.store, id);
  if (record) return { ...record, plan: asOf(record.plan, Date.now()) };
  throw new Failure(
    'not-found',
    'plan-not-found',
    `There is no plan ${id} in this database. A preview that nobody applied is kept for a day at most.`,
  );
}

export async function findPlan(desk: Desk, id: string): Promise<Plan> {
  return (await recordOf(desk, id)).plan;
}
