import type { Assessment } from '@/lib/monitor/assessment';
import { kindOf, SOURCE_KINDS } from '@/lib/sources/kinds';
import { gauge, labelText, type Gauge } from './exposition';

/** Each source's own gauges, over its own consumers. */
export const SOURCE_GAUGES: readonly Gauge<Assessment>[] = SOURCE_KINDS.flatMap((kind) =>
  (kind.gauges ?? []).map(({ name, help, samples }) =>
    gauge<Assessment>(name, help, function* ({ snapshot }) {
      for (const consumer of snapshot.groups.values()) {
        if (kindOf(consumer) !== kind) continue;
        for (const [labels, value] of samples(consumer, snapshot.scannedAt)) {
          yield [labelText({ group: consumer.id, ...labels }), value];
        }
      }
    }),
  ),
);
