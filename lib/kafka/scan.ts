import { Failure } from '@/lib/errors';
import { OFFSETS_TOPIC } from './offsets-topic';
import { committedTopics } from '@/lib/model/rows';
import type { BrokerState, GroupState, Problem, Snapshot, TopicState } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import type { ScanScope } from './cluster-client';
import { asFault } from './faults';
import { listGroups, readGroups, type GroupLead } from './groups';
import { Leaders, topicFault, type TopicMetadata } from './leaders';
import { Logs } from './logs';
import type { ClusterMetadata, Operation } from './operation';
import { RetentionCache } from './retention';
import { recheckOutOfRange } from './recheck';
import { listSteadily } from './steady-listing';
import { commitsBeyondEndHaveGone } from './vanished-commits';

const LEADERS_KEPT_MS = 30_000;

interface Groups {
  groups: Map<string, GroupState>;
  problems: Problem[];
}

/** A stopped broker drops out of the metadata, so its groups would otherwise vanish without a word. */
function offlineCoordinators({ topics }: ClusterMetadata): Problem[] {
  const partitions = topics.find(({ name }) => name === OFFSETS_TOPIC)?.partitions ?? [];
  const offline = partitions.filter(({ leader }) => leader < 0).length;
  if (offline === 0) return [];
  const message = `Groups may be missing, because ${offline} of the ${partitions.length} partitions of ${OFFSETS_TOPIC} cannot be read: no leader.`;
  return [{ code: 'no-leader', message }];
}

/** With no broker to be reached there is nothing to show, and the likely cause is a wrong advertised address. */
async function requireOneBroker(operation: Operation, brokers: readonly BrokerState[]): Promise<void> {
  try {
    await Promise.any(brokers.map((broker) => operation.read(broker, async () => undefined)));
  } catch (error) {
    const [first]: unknown[] = error instanceof AggregateError ? error.errors : [error];
    const message = first
      ? `${asFault(first).message} Check advertised.listeners on the brokers.`
      : 'The bootstrap server answered, but names no live broker.';
    throw new Failure('unreachable', 'brokers-unreachable', message);
  }
}

async function topicsOf(groups: Iterable<GroupState>): Promise<Set<string>> {
  const names = new Set<string>();
  for (const { commits, unreadCommits = [], members } of groups) {
    await pace();
    for (const topic of committedTopics(commits)) names.add(topic);
    for (const { topic } of unreadCommits) names.add(topic);
    for (const { subscribedTopics, assignment } of members) {
      for (const topic of subscribedTopics ?? []) names.add(topic);
      for (const { topic } of assignment) names.add(topic);
    }
  }
  return names;
}

async function loadTopics(
  leaders: Leaders,
  needed: Set<string>,
  also: ScanScope['alsoTopics'],
): Promise<TopicMetadata[]> {
  if (also) await leaders.load(null);
  await leaders.loadMissing(needed);
  const chosen = [...leaders.topics.values()].filter(({ name }) => needed.has(name) || also?.(name));
  return chosen.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export class Scanner {
  private readonly retention = new RetentionCache();
  /** The groups of the last full scan. */
  private known: ReadonlyMap<string, GroupState> = new Map();
  /** The last full scan that was seen through. */
  private last: Snapshot | undefined;
  private lastLeaders: { leaders: Leaders; until: number } | null = null;

  /** For the probes that follow a full scan, each of which would otherwise ask for the same metadata again. */
  get recentLeaders(): Leaders | undefined {
    return this.lastLeaders && Date.now() < this.lastLeaders.until ? this.lastLeaders.leaders : undefined;
  }

  async scan(operation: Operation, scope: ScanScope, mayRepeat = true): Promise<Snapshot> {
    const scannedAt = Date.now();
    const cluster = await operation.metadata(scope.groups ? [] : [OFFSETS_TOPIC]);
    const brokers = cluster.brokers
      .map(({ id, host, port }) => ({ id, host, port }))
      .sort((a, b) => a.id - b.id);
    await requireOneBroker(operation, brokers);

    const [{ groups, problems }, settings] = await Promise.all([
      scope.groups ? this.namedGroups(operation, brokers, scope) : this.allGroups(operation, cluster),
      this.retention.ofBrokers(operation, brokers),
    ]);

    const logs = new Logs(new Leaders(operation));
    const metadata = await loadTopics(logs.leaders, await topicsOf(groups.values()), scope.alsoTopics);
    const [, retentions] = await Promise.all([
      logs.readTopics(metadata.map(({ name }) => name)),
      this.retention.ofTopics(operation, metadata, scope.groups !== undefined),
    ]);
    const unusual = await recheckOutOfRange([...groups.values()], logs, brokers, this.last);
    if (mayRepeat && (await commitsBeyondEndHaveGone(unusual, logs, brokers)))
      return this.scan(operation, scope, false);
    if (!scope.groups) this.lastLeaders = { leaders: logs.leaders, until: Date.now() + LEADERS_KEPT_MS };

    const topics = new Map<string, TopicState>();
    for (const topic of metadata) {
      const { name, id, internal } = topic;
      const [retention, problem] = [retentions.get(name) ?? null, topicFault(topic)?.problem ?? null];
      topics.set(name, { name, id, internal, partitions: logs.of(name), retention, problem });
    }
    const snapshot = { scannedAt, clusterId: cluster.clusterId, brokers, settings, topics, groups, problems };
    if (!scope.groups) this.last = snapshot;
    return snapshot;
  }

  private async namedGroups(
    operation: Operation,
    brokers: readonly BrokerState[],
    { groups = [], alsoGroups }: ScanScope,
  ): Promise<Groups> {
    const chosen = alsoGroups?.([...(await listGroups(operation, brokers)).leads.keys()]) ?? [];
    const ids = [...groups, ...chosen];
    const leads = [...new Set(ids)].map((id) => this.leadOf(id));
    return { groups: await readGroups(operation, leads), problems: [] };
  }

  private async allGroups(operation: Operation, cluster: ClusterMetadata): Promise<Groups> {
    const listing = await listSteadily(operation, cluster);
    const problems = [...listing.problems, ...offlineCoordinators(listing.cluster)];
    await pace();
    // A group that no broker lists any more is asked for by name: its coordinator may be down or moving.
    const unlisted = [...this.known.keys()]
      .filter((id) => !listing.leads.has(id))
      .map((id) => this.leadOf(id));
    const leads = [...listing.leads.values(), ...unlisted].sort((a, b) => (a.id < b.id ? -1 : 1));
    const groups = await readGroups(operation, leads, (id) => this.known.get(id)?.commits ?? []);
    for (const { id } of unlisted) if (groups.get(id)?.problem?.code === 'not-authorised') groups.delete(id);
    this.known = groups;
    return { groups, problems };
  }

  private leadOf(id: string): GroupLead {
    const { type = null, protocolType = '' } = this.known.get(id) ?? {};
    return {
      id,
      type: type === null || type === 'projection' ? 'classic' : type,
      protocolType,
      listed: null,
    };
  }
}
