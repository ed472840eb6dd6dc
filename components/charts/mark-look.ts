import { color } from './plot';

export interface MarkLook {
  /** Shown above the line, so that kinds differ by more than colour. */
  glyph: string;
  color: string;
  label: string;
}

const RESET = { glyph: '▼', color: color('accent'), label: 'reset' };
const REBALANCE = { glyph: '◆', color: color('muted'), label: 'rebalance' };
const STATE = { glyph: '○', color: color('muted'), label: 'state change' };
const LOSS = { glyph: '✕', color: color('danger'), label: 'loss' };
const JUMP = { glyph: '▲', color: color('warning'), label: 'jump' };
const OTHER = { glyph: '■', color: color('warning'), label: 'event' };

const LOOKS = new Map<string, MarkLook>([
  ['reset', RESET],
  ['rebalance', REBALANCE],
  ['state', STATE],
  ['loss', LOSS],
  ['commits-gone', { ...LOSS, label: 'commits gone' }],
  ['jump', JUMP],
  ['rewind', { ...JUMP, glyph: '◀', label: 'rewind' }],
]);

export function markLook(kind: string): MarkLook {
  return LOOKS.get(kind) ?? OTHER;
}
