import type { Mark } from '@/lib/api/history';
import { selectEvents } from '@/lib/store/history-events';
import type { Span } from '@/lib/store/history-scans';
import type { History } from '@/lib/store/history-tables';
import { isoTime } from '@/lib/text/time';

export const MOST_MARKS = 200;
const MOST_JUMPS = 5_000;

/** Events at which a commit moved by other means than reading. */
const JUMP_KINDS = ['jump', 'rewind', 'topic-recreated'];

export interface Marks {
  marks: Mark[];
  /** When commits were set, not read. */
  jumps: Span[];
}

export async function marksOf(history: History, group: string, span: Span, topic?: string): Promise<Marks> {
  const concerns = (event: { topic: string | null }): boolean => !topic || (event.topic ?? topic) === topic;
  const events = await selectEvents(history, { ...span, group, newest: MOST_MARKS });
  const jumps = await selectEvents(history, { ...span, group, kinds: JUMP_KINDS, newest: MOST_JUMPS });
  return {
    marks: events
      .filter(concerns)
      .map(({ at, kind, message }) => ({ at: isoTime(at), kind, group, message, plan: null })),
    jumps: jumps.filter(concerns).map(({ at }) => ({ from: at, to: at })),
  };
}
