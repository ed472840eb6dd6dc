import { compare } from '@/lib/text/words';
import type { Assessment, GroupSummary } from './assessment';

export const GROUP_FILTERS = ['all', 'findings', 'stopped', 'no-policy'] as const;
export type GroupFilter = (typeof GROUP_FILTERS)[number];

const SORT_FIELDS = [
  'id',
  'state',
  'members',
  'policy',
  'lag',
  'lost',
  'oldest-unread',
  'loss',
  'expiry',
] as const;
type SortField = (typeof SORT_FIELDS)[number];

export const GROUP_SORTS = [
  'worst',
  ...SORT_FIELDS,
  ...SORT_FIELDS.map((field) => `-${field}` as const),
] as const;
export type GroupSort = (typeof GROUP_SORTS)[number];

const FILTERS: Record<GroupFilter, (group: GroupSummary) => boolean> = {
  all: () => true,
  findings: (group) => group.findings.length > 0,
  stopped: (group) => group.state === 'Empty',
  'no-policy': (group) => group.keepsCommits && group.policy === null,
};

const SORT_VALUES: Record<SortField, (group: GroupSummary) => string | number | bigint | null> = {
  id: (group) => group.id,
  state: (group) => group.state,
  members: (group) => group.members.length,
  policy: (group) => group.policy,
  lag: (group) => group.lag,
  lost: (group) => group.lost,
  'oldest-unread': ({ clocks }) => clocks?.oldestUnread?.ms ?? clocks?.oldestUnread?.minMs ?? null,
  loss: ({ clocks }) => (clocks?.loss.status === 'due' ? clocks.loss.at : null),
  expiry: ({ clocks }) => (clocks?.expiry.status === 'due' ? (clocks.expiry.at ?? clocks.expiry.by) : null),
};

/** Each order is worked out once for a scan, however many viewers ask for it. */
const orders = new WeakMap<Assessment, Partial<Record<GroupSort, GroupSummary[]>>>();

function sorted(assessment: Assessment, sort: GroupSort): GroupSummary[] {
  const known = orders.get(assessment) ?? {};
  orders.set(assessment, known);
  return (known[sort] ??= sort === 'worst' ? worstGroupsFirst(assessment) : byField(assessment, sort));
}

/** Unknown values go last in both directions; ties keep the order of their ids. */
function byField({ groups }: Assessment, sort: Exclude<GroupSort, 'worst'>): GroupSummary[] {
  const direction = sort.startsWith('-') ? -1 : 1;
  const valueOf = SORT_VALUES[sort.replace(/^-/, '') as SortField];
  return [...groups.values()].sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    return a === null || b === null ? Number(a === null) - Number(b === null) : direction * compare(a, b);
  });
}

/** The rest stay in the order of their ids, so that rows do not jump about as lag changes. */
function worstGroupsFirst({ findings, groups }: Assessment): GroupSummary[] {
  const ids = new Set([...findings.map(({ group }) => group), ...groups.keys()]);
  return [...ids].flatMap((id) => groups.get(id) ?? []);
}

function matches({ id, owner, topics }: GroupSummary, search: string): boolean {
  return [id, owner ?? '', ...topics].some((text) => text.toLowerCase().includes(search));
}

export function selectGroups(
  assessment: Assessment,
  { search, filter, sort }: { search: string; filter: GroupFilter; sort: GroupSort },
): { groups: GroupSummary[]; counts: Record<GroupFilter, number> } {
  const needle = search.trim().toLowerCase();
  const all = sorted(assessment, sort);
  const found = needle === '' ? all : all.filter((group) => matches(group, needle));
  const counts = Object.fromEntries(GROUP_FILTERS.map((name) => [name, found.filter(FILTERS[name]).length]));
  return { groups: found.filter(FILTERS[filter]), counts: counts as Record<GroupFilter, number> };
}
