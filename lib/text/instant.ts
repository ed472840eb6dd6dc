import { DateTime } from 'luxon';
import { Failure } from '@/lib/errors';
import type { Reading } from './reading';

/** The pattern's work grows with the square of a run of spaces. */
const LONGEST = 100;
const DATE = String.raw`(\d{4})[-/](\d\d?)[-/](\d\d?)`;
const CLOCK = String.raw`(\d\d?(?=:)|\d\d)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,30}))?)?)?`;
const OFFSET = String.raw`Z|UTC|GMT|[+-](?:0\d|1[0-8])(?::?[0-5]\d)?`;
/** Java prints a zone's name last, in brackets. */
const YEAR_FIRST = new RegExp(
  String.raw`^${DATE}(?:(?:T|\s+)${CLOCK})?\s*(${OFFSET})?(?:\[([\w/+-]+)\])?$`,
  'i',
);
const HOW_TO_WRITE =
  'Write the time as 2026-03-04 09:12:00, with Z or +01:00 if you like, or in epoch seconds or milliseconds.';

function fromCalendar(text: string, defaultZone: string): Reading<number> {
  const parts = text.length <= LONGEST ? YEAR_FIRST.exec(text) : null;
  if (!parts) return { problem: HOW_TO_WRITE };
  const [year, month, day, hour, minute, second] = parts.slice(1, 7).map((part) => Number(part ?? 0));
  const [fraction = '', offset, zoneName = defaultZone] = parts.slice(7);
  // In 2026-03-04-09:00 the last part is more likely a time of day than a zone.
  if (parts[4] === undefined && offset?.startsWith('-')) return { problem: HOW_TO_WRITE };

  const millisecond = Number(fraction.padEnd(3, '0').slice(0, 3));
  const written = { year, month, day, hour, minute, second, millisecond };
  const zone = offset?.replace(/^[a-z]*/i, 'UTC').replace(/(\d\d)(\d\d)/, '$1:$2') ?? zoneName;
  const [time, onTheClock] = [zone, 'UTC'].map((zone) => DateTime.fromObject(written, { zone }));
  if (!onTheClock?.isValid) return { problem: 'There is no such date or time.' };
  if (!time?.isValid) return { problem: `There is no time zone “${zone}”.` };
  if (parts[4] !== undefined && time.toFormat('dd HH:mm') !== onTheClock.toFormat('dd HH:mm')) {
    return { problem: `Clocks in ${zone} never showed ${onTheClock.toFormat('HH:mm')} on that day.` };
  }
  const offsets = time.getPossibleOffsets().map((possible) => possible.toFormat('ZZ'));
  if (offsets.length > 1) {
    return { problem: `Clocks in ${zone} showed that time twice. Add ${offsets.join(' or ')}.` };
  }
  // ListOffsets gives negative times other meanings, such as "latest".
  return { value: Math.max(time.toMillis(), 0) };
}

/**
 * Epoch milliseconds from a time as ISO 8601 and logs write it, or from an epoch time of 10 or 13 digits.
 * `zone` counts only where the text names none. A date must start with its year: 01/02 is ambiguous.
 */
export function readTime(typed: string | number, zone: string): Reading<number> {
  const text = String(typed).trim();
  if (typed === 0 || /^\d{13}$/.test(text)) return { value: Number(text) };
  return /^\d{10}$/.test(text) ? { value: Number(text) * 1000 } : fromCalendar(text, zone);
}

/** For flags and the API, where a time without a zone is UTC, as in kafka-consumer-groups. */
export function parseInstant(input: string | number): number {
  const { value, problem } = readTime(input, 'UTC');
  if (problem === undefined) return value;
  const message = `${String(input).slice(0, LONGEST)} is not a time. ${problem} Without a zone it is UTC.`;
  throw new Failure('bad-input', 'bad-time', message);
}
