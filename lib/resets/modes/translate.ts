import type { OffsetAtTime, PartitionResult } from '@/lib/kafka/cluster-client';
import { logOf, partitionName, type Commit, type TopicPartition } from '@/lib/model/snapshot';
import type { ResetCluster } from '../context';
import type { Found } from '../keeper';
import type { Reading } from '../plan/reading';
import type { Notice } from '../plan/view';

const TRANSLATED: Notice = { code: 'translated', message: 'by record time, so approximate' };

/** The log may end in transaction markers, which have offsets but are no records. */
const STEPS_BACK = [1n, 2n, 4n, 8n, 16n];

type Moment = PartitionResult<number>;

/** When each commit stands: at its next record, or just after its last when it has read them all. */
export async function momentsOf(
  client: ResetCluster['client'],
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

export async function translate(
  moments: readonly Moment[],
  client: ResetCluster['client'],
): Promise<Map<string, Found>> {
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
