import { Failure } from '@/lib/errors';
import { parseInstant } from '@/lib/text/instant';
import { nearlyFor, parseOffsetsFile, rowsFor, type OffsetsFile } from './csv/offsets-csv';
import { commitsAt } from '@/lib/monitor/history/lookups';
import { about, failed, passed, warning } from './plan/checks';
import type { Check } from './plan/plan';
import type { PlanRecord, Reading } from './plan/record';
import type { PlanRequest } from './plan/request';
import { absenceOf, among, badRequest } from './plan/scope';
import type { Found } from './plan/targets';
import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import { requireLive } from '@/lib/runtime/cluster';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { formatUtc, parseDuration } from '@/lib/text/time';
import { readGroup, topicsIn, type Desk } from './desk';
import { orderingsAt } from './projections';

/** Where a plan's offsets come from, with a reading of the group that covers their topics. */
export interface Source {
  reading: Reading;
  /** The partitions that it has offsets for, if it brings a scope of its own. */
  offered?: readonly TopicPartition[];
  lookUp?(scope: readonly TopicPartition[]): Promise<ReadonlyMap<string, Found>>;
  remarks?(scope: readonly TopicPartition[]): Check[];
  renamed?: PlanRecord['renamed'];
}

export function readWith(
  { cluster }: Desk,
  { group, topics }: PlanRequest,
  more: readonly TopicPartition[] = [],
): Promise<Reading> {
  return readGroup(cluster, [group], topicsIn([...topics, ...more]));
}

/** Offsets that are given outright. Those of partitions that this cluster lacks are left out, and named. */
export function givenOffsets(
  reading: Reading,
  all: readonly (TopicPartition & { offset: bigint; metadata?: string })[],
): Required<Omit<Source, 'renamed'>> {
  const isHere = (partition: TopicPartition): boolean => absenceOf(reading.snapshot, partition) === null;
  const offered = all.filter(isHere);
  return {
    reading,
    offered,
    lookUp: async () =>
      new Map(offered.map(({ offset, metadata, ...place }) => [partitionName(place), { offset, metadata }])),
    remarks: () =>
      about(
        all.filter((partition) => !isHere(partition)),
        (names) =>
          warning('not-on-cluster', 'Partitions are left out', `This cluster does not have ${names}.`),
      ),
  };
}

export async function timeSource(desk: Desk, request: PlanRequest, time: number): Promise<Source> {
  const { client } = requireLive(desk.cluster);
  const reading = await readWith(desk, request);
  const projection = reading.group?.projection;
  return {
    reading,
    async lookUp(scope) {
      if (projection?.source === 'journal') return orderingsAt(desk.cluster, projection, scope, time);
      const answers = await client.offsetsForTimes(scope.map((partition) => ({ ...partition, time })));
      return new Map(
        answers.map((answer): [string, Found] => [
          partitionName(answer),
          answer.problem ? { problem: answer.problem } : { offset: answer.value?.offset ?? null },
        ]),
      );
    },
    remarks: () => [
      passed('time', 'The time is understood', `The first record at or after ${formatUtc(time)}.`),
    ],
  };
}

export function timeAgo(duration: string): number {
  const ms = parseDuration(duration);
  if (ms === null) throw badRequest(`${duration} is not a duration. Write it as PT90M, 90m or 2d.`);
  return Math.max(Date.now() - ms, 0);
}

export async function fileSource(
  desk: Desk,
  request: PlanRequest,
  file: OffsetsFile | string,
): Promise<Source> {
  const parsed = typeof file === 'string' ? parseOffsetsFile(file) : file;
  const rows = rowsFor(parsed, request.group);
  const reading = await readWith(desk, request, rows);
  for (const row of rows) {
    const absence = absenceOf(reading.snapshot, row);
    if (absence) throw new Failure(absence.kind, absence.code, `Line ${row.line}: ${absence.message}`);
  }
  const remarks = about(nearlyFor(parsed, request.group), (names, { line, group }) =>
    warning(
      'similar-group',
      'Rows for a similar group are left out',
      `Line ${line} names "${group}", which is another id, so it does not move ${names}.`,
    ),
  );
  return { ...givenOffsets(reading, rows), remarks: () => remarks };
}

export async function historySource(
  desk: Desk,
  request: PlanRequest,
  typed: string | number,
): Promise<Source> {
  const time = parseInstant(typed);
  const { clusterId } = (await readWith(desk, request)).snapshot;
  const history = historyOf(desk.runtime.store, clusterId, desk.cluster.name);
  const { sampledAt, commits, unknown } = await commitsAt(history, request.group, time);
  const given = givenOffsets(await readWith(desk, request, commits), commits);
  const wasSeen = among([...commits, ...unknown]);
  const isNamed = topicsIn(request.topics) ?? ((): boolean => true);
  const remarks = [
    passed(
      'sample',
      'History has these commits',
      `From the sample of ${formatUtc(sampledAt)}, the last at or before that time.`,
    ),
    ...about(
      unknown.filter(({ topic }) => isNamed(topic)),
      (names) =>
        failed(
          'not-in-history',
          'Some commits were not read then',
          `History lacks ${names}. Choose another time, or other topics.`,
        ),
    ),
    ...about(
      request.topics.length > 0 ? [] : given.reading.commits.filter((commit) => !wasSeen(commit)),
      (names) =>
        warning(
          'left-out',
          'Partitions are left out',
          `There was no commit then on ${names}, so today's stays.`,
        ),
    ),
  ];
  return { ...given, remarks: (scope) => [...remarks, ...given.remarks(scope)] };
}
