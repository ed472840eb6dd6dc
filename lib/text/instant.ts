import { DateTime } from 'luxon';
import { Failure } from '@/lib/errors';

/** The pattern's work grows with the square of a run of spaces. */
const LONGEST = 100;
const YEAR_FIRST =
  /^(\d{4})[-/](\d{2})[-/](\d{2})(?:(?:T|\s+)(\d{1,2}:.*?|\d{2}))?\s*(Z|UTC|GMT|[+-]\d{2}(?::?\d{2})?)?$/;

function fromCalendar(text: string): number {
  const [, year, month, day, time = '00', zone = 'Z'] =
    (text.length <= LONGEST && YEAR_FIRST.exec(text)) || [];
  const iso = `${year}-${month}-${day}T${time.replace(/^\d:/, '0$&')}${zone.replace(/UTC|GMT/, 'Z')}`;
  return DateTime.fromISO(iso, { zone: 'utc' }).toMillis();
}

/**
 * Epoch milliseconds from ISO 8601, or from an epoch time of 10 or 13 digits. Without a zone it is UTC,
 * as in kafka-consumer-groups. A date that does not start with its year is refused: 01/02 is ambiguous.
 */
export function parseInstant(input: string | number): number {
  const text = String(input).trim().toUpperCase();
  const digits = typeof input === 'number' && input === 0 ? 13 : /^\d+$/.test(text) && text.length;
  const time = digits === 10 ? Number(text) * 1000 : digits === 13 ? Number(text) : fromCalendar(text);
  // ListOffsets gives negative times other meanings, such as "latest".
  if (!Number.isNaN(time)) return Math.max(time, 0);
  throw new Failure(
    'bad-input',
    'bad-time',
    `${String(input).slice(0, LONGEST)} is not a time. Write it year first, as 2026-03-04T09:00:00.000, with Z or +01:00 if you like; without a zone it is UTC.`,
  );
}
