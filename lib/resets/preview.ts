import { randomUUID } from 'node:crypto';
import { Failure } from '@/lib/errors';
import { parseInstant } from '@/lib/text/instant';
import type { OffsetsFile } from './csv/offsets-csv';
import { changeFor } from './plan/changes';
import type { Change, Plan } from './plan/plan';
import { WHEN_STOPPED_RULE } from './plan/rebase';
import { baselineOf, type PlanRecord, type Reading } from './plan/record';
import type { PlanRequest } from './plan/request';
import { review } from './plan/review';
import { assertCoherent, scopeOf } from './plan/scope';
import { resolveTargets, type Resolution } from './plan/targets';
import { commandOf, requestWords, summaryOf } from './plan/words';
import { assertResettable } from '@/lib/sources/projections/reset-rules';
import type { Cluster } from '@/lib/runtime/cluster';
import { DAY_MS, isoTime } from '@/lib/text/time';
import { circumstancesOf } from './circumstances';
import { copySource } from './copy';
import type { Actor, Desk } from './desk';
import { fileSource, historySource, readWith, timeAgo, timeSource, type Source } from './sources';

const PREVIEW_LIFE_MS = DAY_MS;

/** Each record's time costs a fetch, so a larger plan goes without. */
const MOST_PARTITIONS_TIMED = 500;

async function sourceOf(desk: Desk, request: PlanRequest, file?: OffsetsFile): Promise<Source> {
  const { to } = request;
  switch (to?.mode) {
    case 'datetime':
      return timeSource(desk, request, parseInstant(to.time));
    case 'duration':
      return timeSource(desk, request, timeAgo(to.duration));
    case 'file':
      return fileSource(desk, request, file ?? to.csv);
    case 'group':
      return copySource(desk, request, to);
    case 'history':
      return historySource(desk, request, to.time);
    default:
      return { reading: await readWith(desk, request) };
  }
}

async function withRecordTimes(cluster: Cluster, changes: Change[]): Promise<Change[]> {
  if (cluster.source !== 'live' || changes.length > MOST_PARTITIONS_TIMED) return changes;
  const timesAt = async (side: 'from' | 'to'): Promise<Map<Change, string>> => {
    const lookups = changes.flatMap((change) => {
      const { topic, partition, logStart, end, [side]: offset } = change;
      const holdsRecord =
        offset !== null && logStart !== null && end !== null && logStart <= offset && offset < end;
      return holdsRecord ? { topic, partition, offset, change } : [];
    });
    const answers = lookups.length > 0 ? await cluster.client.recordTimes(lookups) : [];
    return new Map(
      lookups.flatMap(({ change }, index) => {
        const answer = answers[index];
        // A producer may send any number as a time.
        const time = answer?.problem === null && answer.value && new Date(answer.value.timestamp);
        return time && time.getUTCFullYear() <= 9999 ? [[change, time.toISOString()]] : [];
      }),
    );
  };
  try {
    const [from, to] = await Promise.all([timesAt('from'), timesAt('to')]);
    return changes.map((change) => ({
      ...change,
      fromTime: from.get(change) ?? null,
      toTime: to.get(change) ?? null,
    }));
  } catch (error) {
    if (error instanceof Failure) return changes;
    throw error;
  }
}

function clusterWords(cluster: Cluster): string[] {
  if (cluster.source === 'file') return [];
  const { bootstrapServers } = cluster.config.connection;
  return cluster.config.configured
    ? ['--cluster', cluster.name]
    : ['--bootstrap-server', bootstrapServers.join()];
}

export interface Draft
  extends Resolution, Pick<Plan, 'group' | 'kind' | 'summary' | 'request' | 'undoes' | 'reason'> {
  /** The command's arguments, but for the cluster. */
  words: string[];
  renamed: PlanRecord['renamed'];
}

/** Makes a plan of resolved changes and puts it before the guards. It is not stored. */
export async function drawUp(
  desk: Desk,
  { user, identities }: Actor,
  reading: Reading,
  draft: Draft,
): Promise<PlanRecord> {
  const { changes, remarks, words, renamed, ...subject } = draft;
  const { clusterId, topics } = reading.snapshot;
  const source = reading.group?.projection?.source;
  const plan: Plan = {
    id: randomUUID(),
    cluster: desk.cluster.name,
    clusterId,
    ...subject,
    ...((source === 'journal' || source === 'kafka') && { projection: source }),
    status: 'preview',
    unsettled: false,
    command: commandOf([...words, ...clusterWords(desk.cluster)]),
    changes: source === 'journal' ? changes : await withRecordTimes(desk.cluster, changes),
    untouched: { count: 0, partitions: [] },
    totals: { partitions: 0, skips: 0n, replays: 0n, waiting: null, groupPartitions: 0 },
    checks: [],
    warnings: [],
    blockers: [],
    members: [],
    needsReason: false,
    needsAcknowledgement: null,
    needsApproval: false,
    approval: null,
    canWait: false,
    whenStoppedRule: WHEN_STOPPED_RULE,
    createdAt: isoTime(reading.at),
    createdBy: user,
    checkedAt: isoTime(reading.at),
    expiresAt: isoTime(reading.at + PREVIEW_LIFE_MS),
    requestedAt: null,
    requestedBy: null,
    deadline: null,
    finishedAt: null,
    cancelledBy: null,
    secondLook: null,
    canUndo: false,
    undoneBy: null,
    followUp: null,
  };
  const topicIds = [...new Set(changes.map(({ topic }) => topic))].flatMap((topic): [string, string][] => {
    const id = topics.get(topic)?.id;
    return id ? [[topic, id]] : [];
  });
  const record = {
    plan,
    baseline: baselineOf(reading),
    renamed,
    topicIds,
    remarks,
    acknowledged: false,
    attemptId: null,
    authors: [...identities],
  };
  return { ...record, plan: review(record, await circumstancesOf(desk, plan, reading)) };
}

/** `file` stands for the request's CSV text, for a caller that has parsed it once for many groups. */
export async function previewPlan(
  desk: Desk,
  actor: Actor,
  request: PlanRequest,
  file?: OffsetsFile,
): Promise<PlanRecord> {
  assertCoherent(request);
  const source = await sourceOf(desk, request, file);
  const { reading } = source;
  if (reading.group) assertResettable(request, reading.group);
  const scope = scopeOf(request, reading, source.offered);
  const { changes, remarks }: Resolution = request.to
    ? resolveTargets(
        request,
        scope.partitions,
        reading,
        (await source.lookUp?.(scope.partitions)) ?? new Map(),
      )
    : {
        changes: scope.partitions.map((place) => changeFor({ to: null, basis: 'fixed', ...place }, reading)),
        remarks: [],
      };
  return drawUp(desk, actor, reading, {
    group: request.group,
    kind: request.action,
    summary: summaryOf(request, changes, reading),
    request: request.to?.mode === 'file' ? { ...request, to: { mode: 'file', csv: '' } } : request,
    reason: request.reason || null,
    undoes: null,
    words: requestWords(request),
    renamed: source.renamed ?? null,
    changes,
    remarks: [...(source.remarks?.(scope.partitions) ?? []), ...scope.remarks, ...remarks],
  });
}
