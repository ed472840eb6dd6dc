import { formatDuration } from '@/lib/text/time';
import { counted } from '@/lib/text/words';
import { isolationOf } from '@/lib/model/clients';
import { namePartitions, type PartitionRow } from '@/lib/model/position';
import { partitionName } from '@/lib/model/snapshot';
import { evidenceOf, type Finding } from '../finding';
import type { GroupFacts } from '../group-facts';

/** The defaults of a producer's `transaction.timeout.ms` and a broker's `transaction.max.timeout.ms`. */
const LONG_MS = 60_000;
const HANGING_MS = 900_000;

/** A commit past the last stable offset shows a consumer that the transaction does not stop. */
function heldBack({ commit, log: { lastStable, end } }: PartitionRow): bigint {
  if (lastStable === null || end === null || (commit && commit.offset > lastStable)) return 0n;
  return end - lastStable;
}

export function openTransaction({ group, profile, rows, knowledge }: GroupFacts): Finding | null {
  const declared = profile.isolation !== null || profile.client !== null;
  if (declared && isolationOf(profile) !== 'read_committed') return null;
  const ageOf = (row: PartitionRow): number | null =>
    knowledge.openTransactions.get(partitionName(row))?.ageMs ?? null;
  // One that began since the scan before is ordinary traffic.
  const held = rows.filter((row) => heldBack(row) > 0n && ageOf(row) !== 0);
  const [first] = held;
  if (!first) return null;
  const records = held.reduce((sum, row) => sum + heldBack(row), 0n);
  const age = held.reduce((oldest, row) => Math.max(oldest, ageOf(row) ?? 0), 0);
  const long = age >= (declared ? LONG_MS : HANGING_MS);
  const open =
    age >= LONG_MS ? `a transaction open for at least ${formatDuration(age)}` : 'an open transaction';
  const advice = long
    ? 'Find the producer, or run kafka-transactions find-hanging.'
    : 'A transaction that ends soon is normal.';
  return {
    kind: 'open-transaction',
    severity: long ? 'warning' : 'info',
    group: group.id,
    label: 'Open transaction',
    message: `${group.id} ${declared ? 'has' : 'may have'} up to ${counted(records, 'record')} held back by ${open} on ${namePartitions(held)}.`,
    detail: `${declared ? 'It reads committed records only, so it' : 'If it reads committed records only, it'} cannot read past the transaction until the transaction ends. These records count as lag. ${advice}`,
    evidence: evidenceOf(held, records),
    action: { label: 'See the topic', page: '/topic', params: { name: first.topic } },
  };
}
