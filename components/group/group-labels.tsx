import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Count } from '@/components/ui/count';
import { numberWidth } from '@/components/ui/table-columns';
import type { Tone } from '@/components/ui/tone';
import type { Position } from '@/lib/model/position';
import type { Policy } from '@/lib/model/profile';
import { REBALANCING } from '@/lib/model/snapshot';
import { SOURCE_KINDS } from '@/lib/sources/kinds';
import { counted, formatCount } from '@/lib/text/words';

const STATE_TONES: Record<string, Tone> = {
  Stable: 'good',
  Empty: 'neutral',
  Dead: 'neutral',
  ...Object.fromEntries(
    SOURCE_KINDS.flatMap(({ calmStates = [] }) => calmStates.map((state) => [state, 'neutral'])),
  ),
};

export function StateBadge({ state, members }: { state: string; members: number }): ReactNode {
  return (
    <Badge
      tone={STATE_TONES[state] ?? 'warning'}
      title={state === 'Unknown' ? undefined : `${state}, ${counted(members, 'member')}`}
    >
      {REBALANCING.has(state) ? 'Rebalancing' : state}
      {members > 0 && ` · ${formatCount(members)}`}
    </Badge>
  );
}

/** Brokers write a member's address as Java prints it, after a slash. */
export function hostOf({ host }: { host: string }): string {
  return host.replace(/^\//, '');
}

export function PolicyName({ policy }: { policy: Policy | null }): ReactNode {
  return policy ?? <span className="text-muted">not declared</span>;
}

export function Lost({ value }: { value: bigint | null }): ReactNode {
  return <Count value={value} className={value ? 'font-medium text-danger' : undefined} />;
}

/** Of a column of totals, which may each have the word "partial" before them. */
export function lagWidth(totals: readonly { lag: bigint | null; partial: boolean }[]): number {
  return numberWidth(totals.map(({ lag }) => lag)) + (totals.some(({ partial }) => partial) ? 48 : 0);
}

const POSITION_LOOKS: Record<Position, { words: string; tone: Tone }> = {
  'in-range': { words: 'In range', tone: 'good' },
  'never-committed': { words: 'Never committed', tone: 'warning' },
  'below-start': { words: 'Below log start', tone: 'danger' },
  'beyond-end': { words: 'Beyond the end', tone: 'danger' },
  unknown: { words: 'Unknown', tone: 'neutral' },
};

export function PositionBadge({ position, reason }: { position: Position; reason?: string }): ReactNode {
  const { words, tone } = POSITION_LOOKS[position];
  return (
    <Badge tone={tone} title={reason}>
      {words}
    </Badge>
  );
}
