import type { Assessment } from '@/lib/monitor/assessment';
import { tagsOf, type Tag } from '@/lib/sources/projections/state';
import { waitedMs } from '@/lib/sources/projections/totals';
import { gauge, type Gauge, type Sample } from './exposition';

function perTag(value: (tag: Tag, now: number) => Sample[1]): Gauge<Assessment>['samples'] {
  return function* ({ snapshot }) {
    for (const { id: group, projection } of snapshot.groups.values()) {
      for (const tag of projection ? tagsOf(projection) : []) {
        yield [{ group, key: tag.key, tag: tag.backlog.tag }, value(tag, snapshot.scannedAt)];
      }
    }
  };
}

export const PROJECTION_GAUGES: readonly Gauge<Assessment>[] = [
  gauge(
    'offsetscope_projection_waiting_events',
    "A tag's events after its stored offset, or all of them if it has none.",
    perTag(({ backlog }) => (backlog.capped ? null : backlog.waiting)),
  ),
  gauge(
    'offsetscope_projection_oldest_waiting_seconds',
    'The age of the oldest of those events; 0 when none waits.',
    perTag((tag, now) => {
      const ms = tag.backlog.waiting === 0n ? 0 : waitedMs(tag, now);
      return ms === null ? null : ms / 1000;
    }),
  ),
  gauge('offsetscope_projection_paused_keys', 'Keys that are marked as paused.', ({ snapshot }) =>
    [...snapshot.groups.values()].flatMap(({ id, projection }): Sample[] =>
      projection?.paused ? [[{ group: id }, projection.paused.length]] : [],
    ),
  ),
];
