import type { ReactNode } from 'react';
import { Count } from '@/components/ui/count';
import { Stat, StatRow } from '@/components/ui/stat';
import type { PlanView } from '@/lib/resets/plan/view';
import { counted, formatCount } from '@/lib/text/words';

export function PlanTotals({ plan }: { plan: PlanView }): ReactNode {
  const { skips, replays, waiting, groupPartitions } = plan.totals;
  const journal = !plan.hasPartitions;
  const removed = plan.changes.filter(({ from, to }) => from !== null && to === null).length;
  const removal = (
    <Stat
      label="Commits removed"
      tone="warning"
      hint={
        journal
          ? 'it then reads from the beginning there'
          : 'auto.offset.reset then decides where it starts there'
      }
    >
      {formatCount(removed)}
    </Stat>
  );
  // Without a commit, what is skipped or replayed depends on the policy, so a 0 here would mislead.
  if (plan.changes.every(({ to }) => to === null)) return removed > 0 && removal;

  const uncounted = plan.changes.filter((change) => change.skips === null).length;
  const distance = (label: string, value: bigint, records: string): ReactNode => (
    <Stat
      label={label}
      tone={value > 0n ? 'warning' : uncounted > 0 ? 'neutral' : 'good'}
      hint={
        uncounted > 0
          ? `unknown on ${counted(uncounted, 'partition')}`
          : records + (value > 0n && !journal ? ', at most' : '')
      }
    >
      <Count value={uncounted === plan.changes.length ? null : value} partial={uncounted > 0} />
    </Stat>
  );
  return (
    <StatRow>
      {distance('Skips', skips, journal ? 'events, counted' : 'retained records')}
      {distance('Replays', replays, `${journal ? 'events' : 'records'} it has read before`)}
      <Stat
        label="Then waiting"
        hint={`on ${counted(groupPartitions, journal ? 'tag' : 'partition')} with a commit`}
      >
        <Count value={waiting} absent="unknown" />
      </Stat>
      {removed > 0 && removal}
    </StatRow>
  );
}
