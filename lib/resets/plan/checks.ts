import { formatCount, listed } from '@/lib/text/words';
import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import type { Check, Notice, Plan } from './plan';
import { namesIn, type Move, type Reading } from './record';

const checkWith =
  (status: Check['status']) =>
  (code: string, title: string, detail: string): Check => ({ code, status, title, detail });

export const passed = checkWith('passed');
export const pending = checkWith('pending');
export const warning = checkWith('warning');
export const failed = checkWith('failed');

function noticesOf(checks: readonly Check[], wanted: Check['status']): Notice[] {
  return checks
    .filter(({ status }) => status === wanted)
    .map(({ code, title, detail }) => ({ code, message: `${title}. ${detail}` }));
}

export function withChecks(plan: Plan, checks: Check[]): Plan {
  return { ...plan, checks, warnings: noticesOf(checks, 'warning'), blockers: noticesOf(checks, 'failed') };
}

/** One check about those partitions, or none if there are none. */
export function about<Item extends TopicPartition>(
  items: readonly Item[],
  check: (names: string, first: Item) => Check,
  nameOf: (place: TopicPartition) => string = partitionName,
): Check[] {
  const [first] = items;
  return first ? [check(listed(items.map((item) => nameOf(item))), first)] : [];
}

/** `about`, in the names that suit the group of this reading. */
export function aboutIn(reading: Reading): typeof about {
  return (items, check) => about(items, check, namesIn(reading));
}

export function offsetText(offset: bigint | null): string {
  return offset === null ? 'no commit' : formatCount(offset);
}

export function movesText(moves: readonly Move[], { group }: Reading): string {
  const shown = (name: string): string =>
    group?.projection?.source === 'journal' ? name.replace(/-0$/, '') : name;
  return listed(
    moves.map(({ name, from, to }) => `${shown(name)} from ${offsetText(from)} to ${offsetText(to)}`),
  );
}
