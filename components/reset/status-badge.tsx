import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { PlanView, PlanStatus } from '@/lib/resets/plan/view';

export const STATUS_LOOKS: Record<PlanStatus, { label: string; tone: Tone }> = {
  preview: { label: 'Preview', tone: 'neutral' },
  waiting: { label: 'Waiting', tone: 'accent' },
  applied: { label: 'Applied', tone: 'good' },
  partial: { label: 'Partial', tone: 'warning' },
  refused: { label: 'Refused', tone: 'danger' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
};

export function StatusBadge({ status, unsettled }: Pick<PlanView, 'status' | 'unsettled'>): ReactNode {
  const { label, tone } = STATUS_LOOKS[status];
  return (
    <Badge icon tone={tone}>
      {unsettled ? 'Unsettled' : label}
    </Badge>
  );
}
