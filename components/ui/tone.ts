import { CircleCheck, Info, OctagonX, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { Severity } from '@/lib/model/finding-kinds';

export type Tone = 'neutral' | 'accent' | 'good' | 'warning' | 'danger';

export const TONE_TEXT: Record<Tone, string> = {
  neutral: 'text-ink',
  accent: 'text-accent',
  good: 'text-good',
  warning: 'text-warning',
  danger: 'text-danger',
};

export const TONE_FILL: Record<Tone, string> = {
  neutral: 'bg-subtle text-muted',
  accent: 'bg-accent-soft text-accent',
  good: 'bg-good-soft text-good',
  warning: 'bg-warning-soft text-warning',
  danger: 'bg-danger-soft text-danger',
};

/** A shape for each tone, so that meaning never rests on colour alone. */
export const TONE_ICON: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warning: TriangleAlert,
  danger: OctagonX,
};

export const SEVERITY_TONE: Record<Severity, Tone> = {
  critical: 'danger',
  warning: 'warning',
  info: 'neutral',
};
