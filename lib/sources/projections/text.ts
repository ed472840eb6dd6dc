import type { TextTable } from '../kind';
import { SOURCE_WORDS, type ProjectionState } from './state';

export function describeProjection({ source, store, group }: ProjectionState): string {
  return `${source ? SOURCE_WORDS[source] : 'offsets'} in ${store}${group === null ? '' : `, joins ${group}`}`;
}

/** The rows of the offset table as they are stored, with a journal tag's backlog. */
export function projectionTable({ source, keys, paused }: ProjectionState): TextTable | null {
  if (keys.length === 0) return null;
  const journal = source === 'journal';
  return {
    header: [
      'KEY',
      'STORED',
      'MANIFEST',
      'SAVED',
      'PAUSED',
      ...(journal ? ['TAG', 'WAITING', 'OLDEST'] : []),
    ],
    rows: keys.map(({ key, stored, manifest, savedAt, backlog }) => {
      const isPaused = paused && source !== 'kafka' ? (paused.includes(key) ? 'yes' : 'no') : null;
      const waiting = backlog?.capped ? `${backlog.waiting}+` : (backlog?.waiting ?? null);
      const tag = journal ? [backlog?.tag ?? null, waiting, backlog?.oldestAt ?? null] : [];
      return [key, stored, manifest, savedAt, isPaused, ...tag];
    }),
  };
}
