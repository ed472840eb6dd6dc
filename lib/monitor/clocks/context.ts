import type { Snapshot } from '@/lib/model/snapshot';
import type { ProbedLogs } from './probed-log';
import type { Thresholds } from './thresholds';

/** What the clocks of all groups share at one scan. */
export interface ScanContext {
  snapshot: Snapshot;
  logs: ProbedLogs;
  thresholds: Thresholds;
}
