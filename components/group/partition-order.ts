import type { PartitionView } from '@/lib/monitor/views/group-view';
import type { Position } from '@/lib/model/position';
import { compare } from '@/lib/text/words';

const WORST_FIRST: readonly Position[] = [
  'below-start',
  'beyond-end',
  'never-committed',
  'unknown',
  'in-range',
];

const SORT_VALUES = new Map<string, (row: PartitionView) => bigint | number | null>([
  ['position', ({ position }) => WORST_FIRST.indexOf(position)],
  ['lost', ({ lost }) => lost],
  ['lag', ({ lag }) => lag],
]);

/** `sort` is a field, with a minus for largest first. Unknown values go last either way. */
export function sortPartitions(rows: readonly PartitionView[], sort: string): readonly PartitionView[] {
  const valueOf = SORT_VALUES.get(sort.replace(/^-/, ''));
  if (!valueOf) return rows;
  const direction = sort.startsWith('-') ? -1 : 1;
  return rows.toSorted((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    return a === null || b === null ? Number(a === null) - Number(b === null) : direction * compare(a, b);
  });
}
