import type { RuleInput } from '@/lib/sources/kind';
import { kindOf } from '@/lib/sources/kinds';
import { evidenceOf, type Finding } from './finding';
import { openGroup } from './over-time/words';

/** What the rules of the consumer's own source find. */
export function sourceFindings(input: RuleInput): Finding[] {
  const { id } = input.group;
  return (kindOf(input.group).rules ?? []).flatMap((rule) => {
    const found = rule(input);
    if (!found) return [];
    const { rows, records, linkLabel, ...words } = found;
    return { ...words, group: id, evidence: evidenceOf(rows, records), action: openGroup(id, linkLabel) };
  });
}
