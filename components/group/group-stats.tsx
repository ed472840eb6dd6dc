import type { ReactNode } from 'react';
import { Count } from '@/components/ui/count';
import { Stat, StatRow } from '@/components/ui/stat';
import type { GroupView, PartitionView } from '@/lib/monitor/views/group-view';
import type { Position } from '@/lib/model/position';
import { partitionName } from '@/lib/model/snapshot';
import { counted, formatCount } from '@/lib/text/words';

function furthestBehind(rows: readonly PartitionView[]): PartitionView | undefined {
  return rows.reduce<PartitionView | undefined>(
    (worst, row) => ((row.lag ?? 0n) > (worst?.lag ?? 0n) ? row : worst),
    undefined,
  );
}

export function GroupStats({ group }: { group: GroupView }): ReactNode {
  const { lag, lost, uncommitted, partial, members, problem } = group;
  const rows = group.partitions.filter(({ leftover }) => !leftover);
  const at = (wanted: Position): number => rows.filter(({ position }) => position === wanted).length;
  const ofAll = (count: number): string => `${formatCount(count)} of ${counted(rows.length, 'partition')}`;
  const worst = furthestBehind(rows);
  const idle = members.filter(({ assignment }) =>
    assignment.every(({ partitions }) => partitions.length === 0),
  );

  function lostHint(): string {
    if (lost) return `at most, on ${ofAll(at('below-start'))}`;
    if (partial) return problem ? 'the group could not be read' : `not known on ${ofAll(at('unknown'))}`;
    return lost === null ? 'no valid commit to count from' : 'no commit is below its log start';
  }

  function lagHint(): string {
    if (uncommitted)
      return `and ${formatCount(uncommitted)} on ${counted(at('never-committed'), 'partition')} never committed`;
    if (at('beyond-end') > 0) return `not counting ${counted(at('beyond-end'), 'partition')} beyond the end`;
    return lag === 0n && !partial ? 'caught up' : 'offsets between the commits and the ends';
  }

  function membersHint(): string {
    if (problem) return 'the group could not be read';
    if (members.length === 0) return 'stopped, or reading without joining';
    return idle.length > 0
      ? `${formatCount(idle.length)} without a partition`
      : `on ${counted(new Set(members.map(({ host }) => host)).size, 'host')}`;
  }

  return (
    <StatRow>
      <Stat label="Lost to retention" tone={lost ? 'danger' : 'neutral'} hint={lostHint()}>
        <Count value={lost} partial={partial} />
      </Stat>
      <Stat label="Lag" hint={lagHint()}>
        <Count value={lag} partial={partial} />
      </Stat>
      <Stat
        label="Furthest behind"
        hint={worst ? `on ${partitionName(worst)}` : 'no partition has a known lag above 0'}
      >
        <Count value={worst?.lag ?? null} />
      </Stat>
      <Stat label="Members" hint={membersHint()}>
        <Count value={problem && members.length === 0 ? null : members.length} absent="unknown" />
      </Stat>
    </StatRow>
  );
}
