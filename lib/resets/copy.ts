import { Failure } from '@/lib/errors';
import type { ClusterClient, OffsetAtTime, PartitionResult } from '@/lib/kafka/cluster-client';
import { about, failed, warning } from './plan/checks';
import { membersText } from './plan/group-checks';
import type { Check, Notice } from './plan/plan';
import { baselineOf, type Reading } from './plan/record';
import type { PlanRequest, Target } from './plan/request';
import { among, badRequest } from './plan/scope';
import type { Found } from './plan/targets';
import { logOf, partitionName, type Commit, type TopicPartition } from '@/lib/model/snapshot';
import { requireLive } from '@/lib/runtime/cluster';
import { clusterNamed } from '@/lib/runtime/runtime';
import { readGroup, topicsIn, type Desk } from './desk';
import { givenOffsets, readWith, type Source } from './sources';

const TRANSLATED: Notice = { code: 'translated', message: 'by record time, so approximate' };

/** The log may end in transaction markers, which have offsets but are no records. */
const STEPS_BACK = [1n, 2n, 4n, 8n, 16n];

type Moment = PartitionResult<number>;

/** When each commit stands: at its next record, or just after its last when it has read them all. */
async function momentsOf(
  client: ClusterClient,
  commits: readonly Commit[],
  { snapshot }: Reading,
): Promise<Moment[]> {
  const moments: Moment[] = [];
  const collect = (answers: PartitionResult<OffsetAtTime | null>[], later: number): TopicPartition[] =>
    answers.filter((answer) => {
      if (answer.problem) moments.push(answer);
      else if (answer.value) moments.push({ ...answer, value: answer.value.timestamp + later });
      return !answer.problem && !answer.value;
    });
  let caughtUp = collect(await client.recordTimes(commits), 0);
  for (const step of STEPS_BACK) {
    const lookups = caughtUp.map(({ topic, partition }) => {
      const end = logOf(snapshot, { topic, partition })?.end ?? 0n;
      return { topic, partition, offset: end > step ? end - step : 0n };
    });
    if (lookups.length > 0) caughtUp = collect(await client.recordTimes(lookups), 1);
  }
  // An empty log has nothing unread that is older than this reading.
  return [...moments, ...caughtUp.map((place) => ({ ...place, value: snapshot.scannedAt, problem: null }))];
}

async function translate(moments: readonly Moment[], client: ClusterClient): Promise<Map<string, Found>> {
  const known = moments.flatMap((moment) => (moment.problem ? [] : { ...moment, time: moment.value }));
  const answers = [
    ...(await client.offsetsForTimes(known)),
    ...moments.filter((moment) => moment.problem !== null),
  ];
  return new Map(
    answers.map((answer): [string, Found] => [
      partitionName(answer),
      answer.problem
        ? { problem: answer.problem }
        : { offset: answer.value?.offset ?? null, notes: [TRANSLATED] },
    ]),
  );
}

function sourceRemarks(id: string, { group }: Reading, rename: boolean): Check[] {
  const unread = about(group?.unreadCommits ?? [], (names, { problem }) =>
    failed('source-unreadable', `Some commits of ${id} cannot be read`, `On ${names}. ${problem.message}`),
  );
  if (rename || !group?.members.length) return unread;
  const detail = `Its members are ${membersText(group)}. Two groups running together process everything twice.`;
  return [...unread, warning('source-running', `${id} is running`, detail)];
}

export async function copySource(
  desk: Desk,
  request: PlanRequest,
  to: Extract<Target, { mode: 'group' }>,
): Promise<Source> {
  const origin = to.cluster === undefined ? desk.cluster : clusterNamed(desk.runtime, to.cluster);
  const old = await readGroup(origin, [to.group]);
  if (!old.group)
    throw new Failure(
      'bad-input',
      'source-not-found',
      `There is no group ${to.group} on ${origin.name} to copy from.`,
    );
  if (old.group.projection && (to.rename || old.group.projection.source !== 'kafka')) {
    throw badRequest(
      `${to.group} is a projection. Only its Kafka offsets can be copied, and it cannot be renamed.`,
    );
  }
  const mirrored = <Item extends TopicPartition>(item: Item): Item => ({
    ...item,
    topic: (to.topicPrefix ?? '') + item.topic,
  });
  const commits = old.group.commits.map(mirrored);
  // The guards of a rename look at both groups.
  const reading = await (to.rename
    ? readGroup(desk.cluster, [request.group, to.group], topicsIn(commits))
    : readWith(desk, request, commits));
  const given = givenOffsets(reading, commits);
  const isCopied = among(commits);
  const kept = request.topics.length > 0 ? [] : given.reading.commits.filter((commit) => !isCopied(commit));
  const remarks = (scope: readonly TopicPartition[]): Check[] => [
    ...sourceRemarks(to.group, old, !!to.rename),
    ...about(kept, (names) =>
      warning(
        'left-out',
        'This merges into commits that are there',
        `${to.group} has no commit on ${names}, so that of ${request.group} stays.`,
      ),
    ),
    ...given.remarks(scope),
  ];

  const { clusterId, topics } = given.reading.snapshot;
  const sameCluster =
    origin.name === desk.cluster.name || (clusterId !== null && clusterId === old.snapshot.clusterId);
  if (sameCluster && !to.topicPrefix) {
    if (to.group === request.group) throw badRequest('A group cannot be copied onto itself.');
    return { ...given, remarks, renamed: to.rename ? { group: to.group, baseline: baselineOf(old) } : null };
  }
  if (to.rename) throw badRequest('A rename stays on one cluster. Copy the group, then delete the old one.');

  const reshaped = old.group.commits.filter((commit) => {
    const here = topics.get(mirrored(commit).topic)?.partitions.length;
    return !!here && here !== old.snapshot.topics.get(commit.topic)?.partitions.length;
  });
  return {
    ...given,
    async lookUp(scope) {
      const isInScope = among(scope);
      const wanted = old.commits.filter((commit) => isInScope(mirrored(commit)));
      const moments = await momentsOf(requireLive(origin).client, wanted, old);
      return translate(moments.map(mirrored), requireLive(desk.cluster).client);
    },
    remarks: (scope) => [
      warning(
        'approximate',
        'These offsets are approximate',
        'A record has another offset in each log, so they are translated by record time. Expect some duplicates; if mirroring changed the times or the partitioning, records may be skipped.',
      ),
      ...about(reshaped, (names) =>
        warning(
          'partition-counts-differ',
          'The partition counts differ',
          `The records of ${names} may be on other partitions here.`,
        ),
      ),
      ...remarks(scope),
    ],
  };
}
