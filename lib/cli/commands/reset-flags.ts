import { Option, type Command } from 'commander';
import {
  planRequestSchema,
  type PlanRequest,
  type PlanRequestInput,
  type TopicScope,
} from '@/lib/resets/plan/request';
import { badRequest } from '@/lib/resets/plan/scope';
import { describeIssues } from '@/lib/text/issues';
import { listed } from '@/lib/text/words';
import { collect } from '../cluster-options';
import type { WriteOptions } from './reset-run';

export interface ResetOptions extends WriteOptions {
  group?: string[];
  allGroups?: boolean;
  topic?: string[];
  allTopics?: boolean;
  onlyUncommitted?: boolean;
  onlyOutOfRange?: boolean;
  createGroup?: boolean;
  set?: string[];
  toEarliest?: boolean;
  toLatest?: boolean;
  toCurrent?: boolean;
  toOffset?: string;
  shiftBy?: string;
  toDatetime?: string;
  byDuration?: string;
  fromFile?: string;
  toGroup?: string;
  renameFrom?: string;
  toHistory?: string;
  deleteOffsets?: boolean;
  deleteGroup?: boolean;
  delete?: boolean;
  sourceCluster?: string;
  sourceBootstrapServer?: string;
  sourceCommandConfig?: string;
  topicPrefix?: string;
  timeout?: string;
}

/** What a cluster given by `--source-bootstrap-server` is called. */
export const SOURCE_CLUSTER = 'source';

export function addResetFlags(command: Command): Command {
  return command
    .optionsGroup('Scope:')
    .option('--group <id>', 'may be repeated', collect)
    .addOption(new Option('--all-groups', 'a plan for each group').conflicts('group'))
    .option('--topic <name[:0,2]>', 'all of its partitions, or those listed; may be repeated', collect)
    .addOption(new Option('--all-topics', 'every partition that has a commit').conflicts('topic'))
    .option('--only-uncommitted', 'only partitions without a commit')
    .option('--only-out-of-range', 'only commits that are outside the log')
    .option('--create-group', 'needed to write to a group that does not exist')
    .optionsGroup('Target (one of):')
    .option('--to-earliest', 'the log start')
    .option('--to-latest', 'the end of the log')
    .option('--to-offset <n>', 'that offset')
    .option('--shift-by <n>', 'the commit plus n, which may be negative')
    .option('--to-datetime <time>', 'the first record at or after it; UTC unless it has a zone')
    .option('--by-duration <duration>', 'that long ago, such as PT90M or 90m')
    .option('--to-current', 'the commit itself; with --export, a backup')
    .option('--from-file <csv>', 'topic,partition,offset or group,topic,partition,offset')
    .option('--to-group <id>', "another group's commits")
    .option('--rename-from <id>', "another group's commits, then delete that group")
    .option('--to-history <time>', 'the commits that the server saw then')
    .option('--delete-offsets', 'remove the commits')
    .option('--delete-group', 'delete the group')
    .addOption(new Option('--delete').hideHelp())
    .optionsGroup('With a target:')
    .option(
      '--set <topic:partition=offset>',
      'an offset of its own for one partition; may be repeated',
      collect,
    )
    .option('--source-cluster <name>', 'the configured cluster that --to-group is on')
    .addOption(
      new Option('--source-bootstrap-server <host:port,...>', 'or its address').conflicts('sourceCluster'),
    )
    .option('--source-command-config <file>', 'and its client.properties')
    .option('--topic-prefix <text>', 'what mirroring has put before the topic names')
    .optionsGroup('As in kafka-consumer-groups:')
    .option('--reset-offsets', 'accepted, and changes nothing')
    .option('--timeout <ms>', 'how long to wait for each answer from Kafka');
}

type Aim = Pick<PlanRequestInput, 'action' | 'to'>;

function aimOf(options: ResetOptions): Aim {
  const { toOffset, shiftBy, toDatetime, byDuration, toGroup, renameFrom, toHistory, topicPrefix } = options;
  const cluster = options.sourceBootstrapServer === undefined ? options.sourceCluster : SOURCE_CLUSTER;
  const aims: Record<string, Aim | false | undefined> = {
    '--to-earliest': options.toEarliest && { to: { mode: 'earliest' } },
    '--to-latest': options.toLatest && { to: { mode: 'latest' } },
    '--to-offset': toOffset !== undefined && { to: { mode: 'offset', offset: toOffset } },
    '--shift-by': shiftBy !== undefined && { to: { mode: 'shift', by: shiftBy } },
    '--to-datetime': toDatetime !== undefined && { to: { mode: 'datetime', time: toDatetime } },
    '--by-duration': byDuration !== undefined && { to: { mode: 'duration', duration: byDuration } },
    '--to-current': options.toCurrent && { to: { mode: 'current' } },
    '--from-file': options.fromFile !== undefined && { to: { mode: 'file', csv: '' } },
    '--to-group': toGroup !== undefined && { to: { mode: 'group', group: toGroup, cluster, topicPrefix } },
    '--rename-from': renameFrom !== undefined && { to: { mode: 'group', group: renameFrom, rename: true } },
    '--to-history': toHistory !== undefined && { to: { mode: 'history', time: toHistory } },
    '--delete-offsets': options.deleteOffsets && { action: 'delete-offsets' },
    '--delete-group': (options.deleteGroup || options.delete) && { action: 'delete-group' },
  };
  const given = Object.keys(aims).filter((flag) => aims[flag]);
  const aim = given.length === 1 && aims[given[0] ?? ''];
  if (given.length > 1) throw badRequest(`Give one target, not ${listed(given, 20)}.`);
  if (!aim) throw badRequest(`Give a target: one of ${Object.keys(aims).join(', ')}.`);
  if (toGroup === undefined && (cluster ?? topicPrefix ?? options.sourceCommandConfig) !== undefined) {
    throw badRequest('A source cluster and --topic-prefix go with --to-group.');
  }
  return aim;
}

function topicScope(text: string): TopicScope {
  const [, topic, partitions] = /^([^:]+)(?::( *\d{1,10} *(?:, *\d{1,10} *)*))?$/.exec(text) ?? [];
  if (!topic)
    throw badRequest(`--topic ${text}: expected a name, or a name and partitions such as orders:0,2.`);
  return { topic, partitions: partitions?.split(',').map(Number) };
}

function override(text: string): { topic: string; partition: number; offset: string } {
  const [, topic, partition, offset] = /^([^:]+):(\d{1,10})=(\d+)$/.exec(text) ?? [];
  if (!topic || !offset)
    throw badRequest(`--set ${text}: expected topic:partition=offset, such as orders:3=1200.`);
  return { topic, partition: Number(partition), offset };
}

export function requestFrom(options: ResetOptions, group: string): PlanRequest {
  const { allTopics, onlyUncommitted, onlyOutOfRange, reason } = options;
  const parsed = planRequestSchema.safeParse(
    {
      group,
      ...aimOf(options),
      topics: options.topic?.map(topicScope),
      overrides: options.set?.map(override),
      createGroup: options.createGroup,
      ...{ allTopics, onlyUncommitted, onlyOutOfRange, reason },
    } satisfies PlanRequestInput,
    { jitless: true },
  );
  if (parsed.success) return parsed.data;
  throw badRequest(describeIssues(parsed.error));
}
