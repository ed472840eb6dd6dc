import { formatCount } from '@/lib/text/words';

export interface RulerOffsets {
  committed: bigint | null;
  logStart: bigint | null;
  end: bigint | null;
  /** Where a policy or a reset would land. */
  marker?: bigint | null;
}

export type StretchKind = 'lost' | 'read' | 'waiting' | 'uncommitted' | 'beyond' | 'unknown';

export interface Stretch {
  kind: StretchKind;
  /** In percent of the ruler, as are all places here. */
  from: number;
  to: number;
}

export interface RulerLayout {
  stretches: Stretch[];
  commit: number | null;
  logStart: number | null;
  end: number | null;
  marker: number | null;
}

/** Each gap between two marks gets this share at least, so that 1 lost record in a billion is still seen. */
const LEAST_PERCENT = 2;

/** Places for ascending, distinct offsets. Dividing in `bigint` keeps offsets past 2^53 apart. */
function scale(offsets: readonly bigint[]): Map<bigint, number> {
  const first = offsets[0] ?? 0n;
  const span = (offsets.at(-1) ?? first) - first;
  if (span === 0n) return new Map([[first, 100]]);
  const shared = 100 - LEAST_PERCENT * (offsets.length - 1);
  return new Map(
    offsets.map((offset, index) => [
      offset,
      LEAST_PERCENT * index + (shared * Number(((offset - first) * 10_000n) / span)) / 10_000,
    ]),
  );
}

function spans(committed: bigint | null, logStart: bigint, end: bigint): [StretchKind, bigint, bigint][] {
  if (committed === null) return [['uncommitted', logStart, end]];
  if (committed < logStart)
    return [
      ['lost', committed, logStart],
      ['waiting', logStart, end],
    ];
  if (committed > end)
    return [
      ['uncommitted', logStart, end],
      ['beyond', end, committed],
    ];
  return [
    ['read', logStart, committed],
    ['waiting', committed, end],
  ];
}

export function layOut({ committed, logStart, end, marker = null }: RulerOffsets): RulerLayout {
  if (logStart === null || end === null) {
    return {
      stretches: [{ kind: 'unknown', from: 0, to: 100 }],
      commit: null,
      logStart: null,
      end: null,
      marker: null,
    };
  }
  const marks = new Set([committed, logStart, end, marker].filter((offset) => offset !== null));
  const places = scale([...marks].sort((a, b) => (a < b ? -1 : 1)));
  const at = (offset: bigint | null): number | null =>
    offset === null ? null : (places.get(offset) ?? null);
  const stretches = spans(committed, logStart, end)
    .filter(([, from, to]) => from < to)
    .map(([kind, from, to]) => ({ kind, from: at(from) ?? 0, to: at(to) ?? 0 }));
  return { stretches, commit: at(committed), logStart: at(logStart), end: at(end), marker: at(marker) };
}

/** What the ruler shows, for those who cannot see it. */
export function describeRuler({ committed, logStart, end }: RulerOffsets): string {
  if (logStart === null || end === null) return 'Position unknown.';
  const log =
    logStart === end
      ? `Log empty at ${formatCount(end)}.`
      : `Log from ${formatCount(logStart)} to ${formatCount(end)}.`;
  if (committed === null) return `${log} No commit.`;
  const commit = `${log} Commit at ${formatCount(committed)}:`;
  if (committed > end) return `${commit} ${formatCount(committed - end)} beyond the end.`;
  if (committed >= logStart) return `${commit} ${formatCount(end - committed)} waiting.`;
  return `${commit} up to ${formatCount(logStart - committed)} lost, ${formatCount(end - logStart)} waiting.`;
}
