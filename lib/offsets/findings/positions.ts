import { counted, formatCount } from '@/lib/text/words';
import { outlookFor } from '../forecast-outlook';
import { retained, type PartitionRow, type Position } from '../position';
import { sumKnown } from '../values';
import { evidenceOf, namePartitions, topicsOf, type Finding, type FindingAction } from './finding';
import type { FindingRule, Subject } from './subject';

function rowsAt({ rows }: Subject, position: Position): PartitionRow[] {
  return rows.filter((row) => row.position === position);
}

/** What the next start does to these partitions: under the declared policy, or else under the risky one. */
function consequence({ profile }: Subject, rows: readonly PartitionRow[]): string {
  const outlook = outlookFor(rows, profile.policy ?? 'latest', profile);
  const lead = profile.policy
    ? `Its policy is ${profile.policy}: on its next start it`
    : 'Its policy is not declared. Under latest, its next start';
  switch (outlook.outcome) {
    case 'skips':
      return `${lead} silently skips up to ${counted(outlook.skips, 'record')} still retained there.`;
    case 'fails':
      return `${lead} fails.`;
    case 'reads':
      return `${lead} reads the ${formatCount(outlook.reads)} retained there, and skips nothing.`;
    default:
      return outlook.explanation;
  }
}

function repair(
  { group }: Subject,
  rows: readonly PartitionRow[],
  label: string,
  only: string,
): FindingAction {
  return {
    label,
    page: '/reset',
    params: { group: group.id, topic: topicsOf(rows), only, mode: 'earliest' },
  };
}

function retentionGap(subject: Subject): Finding | null {
  const rows = rowsAt(subject, 'below-start');
  const lost = sumKnown(rows.map((row) => row.lost));
  if (lost === null) return null;
  return {
    kind: 'retention-gap',
    severity: 'critical',
    group: subject.group.id,
    label: 'Records lost',
    message: `${subject.group.id} has lost up to ${counted(lost, 'record')} to retention on ${namePartitions(rows)}.`,
    detail: consequence(subject, rows),
    lost,
    evidence: evidenceOf(rows, lost),
    action: repair(subject, rows, 'Preview the repair', 'out-of-range'),
  };
}

function beyondEnd(subject: Subject): Finding | null {
  const rows = rowsAt(subject, 'beyond-end');
  const excess = sumKnown(
    rows.map(({ commit, log }) => (commit && log.end !== null ? commit.offset - log.end : null)),
  );
  if (excess === null) return null;
  return {
    kind: 'beyond-end',
    severity: 'critical',
    group: subject.group.id,
    label: 'Beyond the end',
    message: `${subject.group.id} has committed ${counted(excess, 'offset')} beyond the end of ${namePartitions(rows)}.`,
    detail: `${consequence(subject, rows)} If the log grows past the commit first, all before it is skipped under any policy.`,
    evidence: evidenceOf(rows, excess),
    action: repair(subject, rows, 'Preview the repair', 'out-of-range'),
  };
}

function neverCommitted(subject: Subject): Finding | null {
  const rows = rowsAt(subject, 'never-committed');
  if (rows.length === 0) return null;
  const sizes = rows.map(({ log }) => (log.end === 0n ? 0n : retained(log)));
  const held = sizes.includes(null) ? null : sumKnown(sizes);
  const contents =
    held === 0n ? 'no records' : held === null ? 'records' : `up to ${counted(held, 'record')}`;
  // Most clients commit a partition only once it has given a record, so an empty one is ordinary.
  const harmless = held === 0n || subject.profile.policy === 'earliest';
  return {
    kind: 'never-committed',
    severity: harmless ? 'info' : 'warning',
    group: subject.group.id,
    label: 'Never committed',
    message: `${subject.group.id} has no commit on ${namePartitions(rows)}, which ${held === null ? 'may hold' : rows.length === 1 ? 'holds' : 'hold'} ${contents}.`,
    detail:
      held === 0n && subject.profile.policy !== 'none'
        ? 'Under latest, records that arrive there while it is stopped are skipped.'
        : consequence(subject, rows),
    evidence: evidenceOf(rows, held),
    action: repair(subject, rows, 'Seed the commits', 'uncommitted'),
  };
}

function unreadable(subject: Subject): Finding | null {
  const { group } = subject;
  const rows = rowsAt(subject, 'unknown');
  const problem = group.problem ?? rows[0]?.problem;
  if (!problem) return null;
  return {
    kind: 'unreadable',
    severity: problem.code === 'not-recorded' ? 'info' : 'warning',
    group: group.id,
    label: problem.code === 'not-authorised' ? 'Not authorised' : 'Unknown',
    message: group.problem
      ? `${group.id} could not be read, so its lag and losses are unknown.`
      : `${group.id} has an unknown position on ${namePartitions(rows)}, so its totals are partial.`,
    detail: problem.message,
    evidence: evidenceOf(rows, null),
    action: null,
  };
}

/** What one scan shows from positions alone. */
export const positionRules: readonly FindingRule[] = [retentionGap, beyondEnd, neverCommitted, unreadable];
