import { formatUtc, parseDuration } from '@/lib/text/time';
import type { ResetContext } from '../context';
import { noted } from '../plan/changes';
import { aboutIn, passed, warning } from '../plan/checks';
import { badRequest, type PlanRequest } from '../plan/request';
import type { Notice } from '../plan/view';
import { aimAtFound, NOTHING_LATER, readWith, type Source } from './source';
import { maySkip } from './targets';

const OLDEST_RECORD: Notice = { code: 'oldest-record', message: 'the oldest record that is left' };

export function timeAgo(duration: string): number {
  const ms = parseDuration(duration);
  if (ms === null) throw badRequest(`${duration} is not a duration. Write it as PT90M, 90m or 2d.`);
  return Math.max(Date.now() - ms, 0);
}

/** The first record at or after a time. The warnings are for what Kafka's tool does without a word. */
export async function timeSource(context: ResetContext, request: PlanRequest, time: number): Promise<Source> {
  const reading = await readWith(context, request);
  const about = aboutIn(reading);
  return {
    reading,
    async aims(scope) {
      const aimAt = aimAtFound(await reading.keeper.offsetsAt(scope, time));
      return (place, bounds) => {
        const aim = aimAt(place, bounds);
        const isOldest =
          aim && 'to' in aim && !aim.notes?.length && aim.to !== 0n && aim.to === bounds.logStart;
        return isOldest ? { ...aim, notes: [OLDEST_RECORD] } : aim;
      };
    },
    remarks: (changes) => [
      passed('time', 'The time is understood', `The first record at or after ${formatUtc(time)}.`),
      ...about(noted(changes, NOTHING_LATER.code), (names) =>
        warning(
          NOTHING_LATER.code,
          'No record is that recent',
          `The target is the end of the log on ${names}.`,
        ),
      ),
      ...about(noted(changes, OLDEST_RECORD.code), (names) =>
        warning(
          OLDEST_RECORD.code,
          'Retention may have passed that time',
          `The target is the oldest record left on ${names}; earlier ones are deleted.`,
        ),
      ),
      ...about(
        changes.filter(({ from, skips }) => from !== null && !!skips),
        (names) =>
          warning(
            'moves-forward',
            'This skips records',
            `The group has not yet read up to that time on ${names}.`,
          ),
      ),
    ],
    risks: (changes) =>
      about(time > reading.at ? changes.filter(maySkip) : [], (names) => ({
        code: 'future-time',
        message: `${formatUtc(time)} is in the future, so this skips everything unread on ${names}.`,
      })),
  };
}
