import { isUtf8 } from 'node:buffer';
import type { WholeRecord } from '@/lib/kafka/topic-reader';
import { toJson } from '@/lib/text/escapes';
import { isoTime } from '@/lib/text/time';

const YEAR_10000 = Date.UTC(10_000, 0);

/** A NUL marks binary that happens to be valid UTF-8, such as a small integer or a schema's frame. */
export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Null for none, and for what is no date, as when a producer sends nanoseconds. */
export function recordTime(timestamp: number): string | null {
  return timestamp >= 0 && timestamp < YEAR_10000 ? isoTime(timestamp) : null;
}

function field(name: 'key' | 'value', bytes: Buffer | null): Record<string, string | null> {
  const encoding = bytes && (isText(bytes) ? 'utf8' : 'base64');
  return { [name]: encoding && bytes.toString(encoding), [`${name}Encoding`]: encoding };
}

/** One line of JSON from which every byte of the key, the value and the headers can be had back. */
export function recordLine(topic: string, record: WholeRecord): string {
  const { partition, offset, timestamp, key, value, headers } = record;
  const line = {
    topic,
    partition,
    offset,
    timestamp: recordTime(timestamp),
    timestampMs: timestamp < 0 ? null : timestamp,
    ...field('key', key),
    ...field('value', value),
    headers: headers.map((header) => ({ ...field('key', header.key), ...field('value', header.value) })),
  };
  return `${toJson(line)}\n`;
}
