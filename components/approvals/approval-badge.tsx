import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { Approval } from '@/lib/resets/plan/view';

export const APPROVAL_LOOKS: Record<Approval['status'], { label: string; tone: Tone }> = {
  requested: { label: 'Needs approval', tone: 'warning' },
  approved: { label: 'Approved', tone: 'good' },
  rejected: { label: 'Rejected', tone: 'danger' },
  withdrawn: { label: 'Withdrawn', tone: 'neutral' },
  expired: { label: 'Expired', tone: 'neutral' },
};

export function ApprovalBadge({ approval }: { approval: Approval }): ReactNode {
  const { label, tone } = APPROVAL_LOOKS[approval.status];
  return <Badge tone={tone}>{label}</Badge>;
}
