import { commitsAt } from '@/lib/monitor/history/lookups';
import { topicsRecreatedSince } from '@/lib/monitor/history/recreated';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { formatUtc } from '@/lib/text/time';
import type { ResetContext } from '../context';
import { aboutIn, failed, passed, warning } from '../plan/checks';
import type { PlanRequest } from '../plan/request';
import { topicsIn } from '../read';
import { among } from './scope';
import { givenOffsets, readWith, type Source } from './source';

export async function historySource(
  context: ResetContext,
  request: PlanRequest,
  time: number,
): Promise<Source> {
  const { clusterId } = (await readWith(context, request)).snapshot;
  const history = historyOf(context.store, clusterId, context.cluster.name);
  const seen = await commitsAt(history, request.group, time);
  const { sampledAt, commits, unknown } = seen;
  const reading = await readWith(context, request, commits);
  const recreated = await topicsRecreatedSince(history, request.group, seen, reading.snapshot);
  const given = givenOffsets(reading, commits);
  const about = aboutIn(reading);
  const wasSeen = among([...commits, ...unknown]);
  const isNamed = topicsIn(request.topics) ?? ((): boolean => true);
  return {
    ...given,
    remarks: (changes) => [
      passed(
        'sample',
        'History has these commits',
        `From the sample of ${formatUtc(sampledAt)}, the last at or before that time.`,
      ),
      ...about(
        changes.filter(({ topic }) => recreated.has(topic)),
        (names) =>
          failed(
            'topic-recreated',
            'A topic has been created anew since that time',
            `The old offsets of ${names} mean other records now. Reset it to a time, or leave it out.`,
          ),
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
        request.topics.length > 0 ? [] : reading.commits.filter((commit) => !wasSeen(commit)),
        (names) =>
          warning(
            'left-out',
            'Partitions are left out',
            `There was no commit then on ${names}, so today's stays.`,
          ),
      ),
      ...given.remarks(changes),
    ],
  };
}
