import type { ReactNode } from 'react';
import { Count } from '@/components/ui/count';
import { Stat, StatRow } from '@/components/ui/stat';
import type { Plan } from '@/lib/offsets/plan/plan';
import { counted, formatCount } from '@/lib/text/words';

export function PlanTotals({ plan }: { plan: Plan }): ReactNode {
  const { skips, replays, waiting, groupPartitions } = plan.totals;
  const removed = plan.changes.filter(({ from, to }) => from !== null && to === null).length;
  const removal = (
    <Stat label="Commits removed" tone="warning" hint="auto.offset.reset then decides where it starts there">
      {formatCount(removed)}
    </Stat>
  );
  // Without a commit, what is skipped or replayed depends on the policy, so a 0 here would mislead.
  if (plan.changes.every(({ to }) => to === null)) return removed > 0 && removal;
  return (
    <StatRow>
      <Stat
        label="Skips"
        tone={skips > 0n ? 'warning' : 'good'}
        hint={skips > 0n ? 'retained records at most, never to be read' : 'retained records'}
      >
        <Count value={skips} />
      </Stat>
      <Stat
        label="Replays"
        tone={replays > 0n ? 'warning' : 'good'}
        hint={replays > 0n ? 'records at most, to be read again' : 'records it has read before'}
      >
        <Count value={replays} />
      </Stat>
      <Stat label="Then waiting" hint={`on the group’s ${counted(groupPartitions, 'partition')}`}>
        <Count value={waiting} absent="unknown" />
      </Stat>
      {removed > 0 && removal}
    </StatRow>
  );
}
