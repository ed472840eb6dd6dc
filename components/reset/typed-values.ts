import { LIMITS } from '@/lib/limits';
import { MAX_OFFSET } from '@/lib/model/values';
import type { Reading } from '@/lib/text/reading';
import { formatCount } from '@/lib/text/words';

const MOST_QUOTED = 40;
const THOUSANDS = /^[1-9]\d{0,2}([\s,_'’])\d{3}(?:\1\d{3})*$/;

/** Plain digits, or digits grouped in thousands as the pages print them. */
export function readWholeNumber(typed: string): Reading<bigint> {
  const text = typed.trim();
  const unsigned = text.replace(/^[+−-]/, '');
  const shown = `“${text.slice(0, MOST_QUOTED)}”`;
  if (text === '') return { problem: 'Expected a whole number.' };
  if (!/^\d+$/.test(unsigned) && !THOUSANDS.test(unsigned)) {
    if (/^\d[\d\s,_'’]*$/.test(unsigned)) {
      return { problem: `${shown} is not grouped in thousands. Write one whole number, as 1500 or 1,500.` };
    }
    return { problem: `${shown} is not a whole number. Write it as 1500 or 1,500.` };
  }
  const size = BigInt(unsigned.replace(/\D/g, ''));
  if (size > MAX_OFFSET) return { problem: `${shown} is larger than Kafka allows.` };
  return { value: /^[−-]/.test(text) ? -size : size };
}

/** Also for a count: a whole number, 0 or more. */
export function readOffset(typed: string): Reading<bigint> {
  const number = readWholeNumber(typed);
  return (number.value ?? 0n) < 0n ? { problem: 'Expected a whole number, 0 or more.' } : number;
}

/** `0, 2, 5-7` */
export function readPartitions(typed: string): Reading<number[]> {
  const [grouped] = /\d{1,9},0\d\d\b/.exec(typed) ?? [];
  if (grouped)
    return { problem: `In “${grouped}” the comma separates two partitions. Write one as digits alone.` };
  const partitions = new Set<number>();
  let named = 0;
  for (const part of typed.match(/[^\s,;]+/g) ?? []) {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(part) ?? [];
    if (first === undefined || Number(last) < Number(first)) {
      return { problem: `“${part}” is not a partition. Write them as 0,2 or 0-3.` };
    }
    named += Number(last) - Number(first) + 1;
    if (named > LIMITS.planPartitions) {
      return { problem: `A plan takes at most ${formatCount(LIMITS.planPartitions)} partitions.` };
    }
    for (let partition = Number(first); partition <= Number(last); partition++) partitions.add(partition);
  }
  return { value: [...partitions] };
}
