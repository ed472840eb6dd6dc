import type { Severity } from '@/lib/model/finding-kinds';

/** A finding, or a cluster that cannot be seen, for as long as it lasts. Its words are those at its opening. */
export interface Alert {
  id: string;
  cluster: string;
  /** Null for an alert about the cluster itself. */
  group: string | null;
  kind: string;
  severity: Severity;
  /** The finding's own; a later one is a new occurrence. */
  since: string | null;
  owner: string | null;
  runbook: string | null;
  label: string;
  message: string;
  detail: string;
  openedAt: string;
  clearedAt: string | null;
}

export interface TrackedAlert extends Alert {
  /** The receivers that were told of its opening, and so are told when it clears. */
  notified: readonly string[];
}
