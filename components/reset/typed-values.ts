import { DateTime } from 'luxon';
import { LIMITS } from '@/lib/limits';
import { MAX_OFFSET } from '@/lib/model/values';
import { formatCount } from '@/lib/text/words';

/** Reads a number as the pages print it, with its digits grouped. Null for anything else. */
export function readWholeNumber(typed: string): bigint | null {
  const digits = typed.replace(/[\s,_]/g, '').replace('−', '-');
  if (!/^[+-]?\d{1,19}$/.test(digits)) return null;
  const number = BigInt(digits);
  return number > MAX_OFFSET || number < -MAX_OFFSET ? null : number;
}

export function readOffset(typed: string): bigint | null {
  const number = readWholeNumber(typed);
  return number !== null && number >= 0n ? number : null;
}

export type Reading<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

/** `0, 2, 5-7` */
export function readPartitions(typed: string): Reading<number[]> {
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

const WRITTEN_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:[.,]\d{1,9})?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/;
const EPOCH_MILLISECONDS = /^\d{13}$/;

/** A time as logs and these pages print it. `zone` counts only where the text names none. */
export function readTime(typed: string, zone: string): Reading<number> {
  const text = typed.trim().toUpperCase();
  if (EPOCH_MILLISECONDS.test(text)) return { value: Number(text) };
  const [, date, clock, seconds = '', offset = ''] = WRITTEN_TIME.exec(text) ?? [];
  if (date === undefined)
    return { problem: 'Write the time as 2026-03-04 09:12:00, or in epoch milliseconds.' };

  const time = DateTime.fromISO(`${date}T${clock ?? '00:00'}${seconds}${offset.replace('UTC', 'Z')}`, {
    zone,
    setZone: true,
  });
  if (!time.isValid) {
    const unknownZone = time.invalidReason === 'unsupported zone';
    return { problem: unknownZone ? `There is no time zone “${zone}”.` : 'There is no such date or time.' };
  }
  if (clock !== undefined && time.toFormat('HH:mm') !== clock) {
    return { problem: `Clocks in ${zone} never showed ${clock} on that day.` };
  }
  const offsets = time.getPossibleOffsets().map((possible) => possible.toFormat('ZZ'));
  if (offsets.length > 1) {
    return { problem: `Clocks in ${zone} showed that time twice. Add ${offsets.join(' or ')}.` };
  }
  return { value: time.toMillis() };
}
