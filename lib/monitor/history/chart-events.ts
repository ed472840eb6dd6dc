import type { ChartEvent } from './schemas';
import { selectEvents } from './tables/events';
import type { Span } from './tables/scans';
import type { History } from './tables/history';
import { isoTime } from '@/lib/text/time';
import { compare } from '@/lib/text/words';
import { ROUTINE_EVENTS } from './changes';

const MOST_SHOWN = 200;
const MOST_EVENTS_READ = 5_000;

/** Events at which a commit moved by other means than reading. */
const JUMP_KINDS = ['jump', 'rewind', 'topic-recreated'];

/** One of our own plans. It wrote between its two times. */
export interface AppliedPlan {
  id: string;
  checkedAt: string;
  finishedAt: string;
  topics: readonly string[];
  message: string;
}

export interface ChartEventsRequest extends Span {
  topic?: string;
  /** The plans that wrote a group's commits in a period, in words that the viewer may read. */
  plansOf?: (group: string, period: Span) => Promise<readonly AppliedPlan[]>;
}

export interface ChartEvents {
  marks: ChartEvent[];
  /** When commits were set, not read. */
  jumps: Span[];
}

/** A group's events and the plans applied to it, but not those that concern only other topics. */
export async function chartEventsOf(
  history: History,
  group: string,
  request: ChartEventsRequest,
): Promise<ChartEvents> {
  const { from, to, topic, plansOf = async () => [] } = request;
  const concerns = (event: { topic: string | null }): boolean => !topic || (event.topic ?? topic) === topic;
  const events = [
    ...(await selectEvents(history, { from, to, group, kinds: ROUTINE_EVENTS, newest: MOST_SHOWN })),
    ...(await selectEvents(history, { from, to, group, except: ROUTINE_EVENTS, newest: MOST_EVENTS_READ })),
  ].filter(concerns);
  const resets = (await plansOf(group, { from, to })).filter(
    ({ topics }) => !topic || topics.includes(topic),
  );
  return {
    marks: [
      ...events.map(({ at, kind, message }) => ({ at: isoTime(at), kind, group, message, plan: null })),
      ...resets.map(({ finishedAt, message, id }) => ({
        at: finishedAt,
        kind: 'reset',
        group,
        message,
        plan: id,
      })),
    ],
    jumps: [
      ...events.filter(({ kind }) => JUMP_KINDS.includes(kind)).map(({ at }) => ({ from: at, to: at })),
      ...resets.map(({ checkedAt, finishedAt }) => ({
        from: Date.parse(checkedAt),
        to: Date.parse(finishedAt),
      })),
    ],
  };
}

/** As many as a chart can show, oldest first. Changes of state and rebalances give way to the rest. */
export function chartEventsToShow(marks: readonly ChartEvent[]): ChartEvent[] {
  const weight = ({ kind }: ChartEvent): number =>
    ROUTINE_EVENTS.some((routine) => routine === kind) ? 0 : 1;
  return [...marks]
    .sort((a, b) => weight(b) - weight(a) || compare(b.at, a.at))
    .slice(0, MOST_SHOWN)
    .sort((a, b) => compare(a.at, b.at));
}
