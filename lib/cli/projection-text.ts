import type { ProjectionState } from '@/lib/sources/projections/state';
import { table } from './output';

/** The rows of the offset table as they are stored, with a journal tag's backlog. */
export function projectionTable({ source, keys, paused }: ProjectionState): string[] {
  if (keys.length === 0) return [];
  const journal = source === 'journal';
  return table(
    ['KEY', 'STORED', 'MANIFEST', 'SAVED', 'PAUSED', ...(journal ? ['TAG', 'WAITING', 'OLDEST'] : [])],
    keys.map(({ key, stored, manifest, savedAt, backlog }) => {
      const isPaused = paused && source !== 'kafka' ? (paused.includes(key) ? 'yes' : 'no') : null;
      const waiting = backlog?.capped ? `${backlog.waiting}+` : (backlog?.waiting ?? null);
      const tag = journal ? [backlog?.tag ?? null, waiting, backlog?.oldestAt ?? null] : [];
      return [key, stored, manifest, savedAt, isPaused, ...tag];
    }),
  );
}
