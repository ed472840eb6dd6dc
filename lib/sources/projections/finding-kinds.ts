import type { FindingEntry } from '@/lib/model/finding-kinds';

export const PROJECTION_FINDINGS = {
  'projection-no-offset': {
    when: 'A declared tag has no row, so it reads from the beginning. Also a Kafka source with no row at all',
    severity: 'warning; info if nothing waits',
    action: 'Open the projection',
  },
  'projection-behind': {
    when: 'An event has waited for `behindAfter`. The legacy journal keeps no times, so never there',
    severity: 'warning',
    action: 'Open the projection',
  },
  'projection-beyond-journal': {
    when: "An offset is above the journal's last ordering",
    severity: 'warning',
    action: 'Open the projection',
  },
  'projection-paused': {
    when: 'The management table marks a key as paused. The application reads that only when it starts',
    severity: 'info',
    action: 'Open the projection',
  },
} as const satisfies Record<string, FindingEntry>;

type ProjectionFindings = typeof PROJECTION_FINDINGS;

declare module '@/lib/model/finding-kinds' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface SourceFindingKinds extends ProjectionFindings {}
}
