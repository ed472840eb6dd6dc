import { formatSingleGroupCsv } from '@/lib/resets/csv/format';
import type { PlanView } from '@/lib/resets/plan/view';

/** A plan does not keep its file's text, so the rows are rebuilt from what it was asked to write. */
export function fileOf({ group, changes, checks }: Pick<PlanView, 'group' | 'changes' | 'checks'>): string {
  if (changes.length === 0 || checks.some(({ code }) => code === 'partition-unreadable')) {
    throw new Error('The plan does not hold all of the file’s rows.');
  }
  const commits = changes.map(({ topic, partition, requested, to, toMetadata }) => ({
    topic,
    partition,
    offset: requested ?? to,
    metadata: requested === null ? toMetadata : '',
  }));
  return formatSingleGroupCsv(commits, group);
}
