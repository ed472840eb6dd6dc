import type { FindingRule } from '../subject';

/** What follows from a scan together with what teams have declared. */
export const declaredRules: readonly FindingRule[] = [];
