import type { FindingRule } from '../group-facts';
import { leftoverCommits } from './leftovers';
import { nearMiss } from './near-miss';
import { failsOnStart, largeReplay, newPartitionSkipped, newTopicSkipped } from './next-start';
import { openTransaction } from './open-transaction';
import { commitsExpireInDowntime, patternWithLatest, recordsExpireInDowntime } from './settings';

/** What follows from a scan together with what teams have declared. */
export const declaredRules: readonly FindingRule[] = [
  failsOnStart,
  newTopicSkipped,
  newPartitionSkipped,
  largeReplay,
  nearMiss,
  patternWithLatest,
  commitsExpireInDowntime,
  recordsExpireInDowntime,
  openTransaction,
  leftoverCommits,
];
