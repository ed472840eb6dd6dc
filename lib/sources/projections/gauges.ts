import { waitedMs } from '@/lib/model/counted-position';
import type { SourceGauge } from '../kind';
import { tagsOf, type Tag } from './state';

function perTag(value: (tag: Tag, now: number) => bigint | number | null): SourceGauge['samples'] {
  return ({ projection }, now) =>
    (projection ? tagsOf(projection) : []).map((tag) => [
      { key: tag.key, tag: tag.backlog.tag },
      value(tag, now),
    ]);
}

export const PROJECTION_GAUGES: readonly SourceGauge[] = [
  {
    name: 'offsetscope_projection_waiting_events',
    help: "A tag's events after its stored offset, or all of them if it has none.",
    samples: perTag(({ backlog }) => (backlog.capped ? null : backlog.waiting)),
  },
  {
    name: 'offsetscope_projection_oldest_waiting_seconds',
    help: 'The age of the oldest of those events; 0 when none waits.',
    samples: perTag((tag, now) => {
      const ms = tag.backlog.waiting === 0n ? 0 : waitedMs(tag, now);
      return ms === null ? null : ms / 1000;
    }),
  },
  {
    name: 'offsetscope_projection_paused_keys',
    help: 'Keys that are marked as paused.',
    samples: ({ projection }) => [[{}, projection?.paused?.length ?? null]],
  },
];
