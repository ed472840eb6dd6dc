import type { Mark } from '@/lib/api/history';
import type { AuditEntry } from '@/lib/resets/plan/view';
import { selectEvents } from './tables/events';
import type { Span } from './tables/scans';
import type { History } from './tables/history';
import { writesTo } from '@/lib/resets/tables/audit';
import { isoTime } from '@/lib/text/time';
import { compare } from '@/lib/text/words';
import { ROUTINE_EVENTS } from './changes';

const MOST_SHOWN = 200;
const MOST_EVENTS_READ = 5_000;

/** Events at which a commit moved by other means than reading. */
const JUMP_KINDS = ['jump', 'rewind', 'topic-recreated'];

export interface ChartEventsRequest extends Span {
  topic?: string;
  /** Takes out of a plan's entry what the viewer may not read. */
  asShown?: (entry: AuditEntry) => AuditEntry;
}

export interface ChartEvents {
  marks: Mark[];
  /** When commits were set, not read. */
  jumps: Span[];
}

/** A group's events and the plans applied to it, but not those that concern only other topics. */
export async function chartEventsOf(
  history: History,
  group: string,
  request: ChartEventsRequest,
): Promise<ChartEvents> {
  const { from, to, topic, asShown = (entry) => entry } = request;
  const concerns = (event: { topic: string | null }): boolean => !topic || (event.topic ?? topic) === topic;
  const events = [
    ...(await selectEvents(history, { from, to, group, kinds: ROUTINE_EVENTS, newest: MOST_SHOWN })),
    ...(await selectEvents(history, { from, to, group, except: ROUTINE_EVENTS, newest: MOST_EVENTS_READ })),
  ].filter(concerns);
  // Plans are kept under the same key as history.
  const place = { cluster: history.cluster, clusterId: history.cluster, group };
  const resets = (await writesTo(history.store, place, { from, to }))
    .map(asShown)
    .filter(({ topics }) => !topic || topics.includes(topic))
    .map((entry) => ({ ...entry, finishedAt: entry.finishedAt ?? entry.at }));
  return {
    marks: [
      ...events.map(({ at, kind, message }) => ({ at: isoTime(at), kind, group, message, plan: null })),
      ...resets.map(({ finishedAt, summary, status, user, planId }) => {
        const message = `${summary}, ${status === 'partial' ? 'partly applied' : 'applied'} by ${user}.`;
        return { at: finishedAt, kind: 'reset', group, message, plan: planId };
      }),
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
export function chartEventsToShow(marks: readonly Mark[]): Mark[] {
  const weight = ({ kind }: Mark): number => (ROUTINE_EVENTS.some((routine) => routine === kind) ? 0 : 1);
  return [...marks]
    .sort((a, b) => weight(b) - weight(a) || compare(b.at, a.at))
    .slice(0, MOST_SHOWN)
    .sort((a, b) => compare(a.at, b.at));
}
