import type { GroupPoint, Sparklines } from './schemas';
import type { History } from './tables/history';
import { HOUR_MS, isoTime } from '@/lib/text/time';
import { choosePeriod } from './period';
import { readSeries } from './read';
import { cellOf, known, OWN_LANE, STATES, TOTALS, type Series } from './series';

const SPARKLINE = { rangeMs: HOUR_MS, points: 40 };

export type Totals = Pick<GroupPoint, 'state' | 'members' | 'lag' | 'lost' | 'lagInTime'>;

/** A whole group at one scan, as its page showed it then. */
export function totalsAt(series: Series | undefined, i: number): Totals {
  const cell = (column: number): bigint | null => known(cellOf(series, OWN_LANE, column, i));
  const number = (column: number): number | null => (cell(column) === null ? null : Number(cell(column)));
  const [members, atLeastMs] = [number(TOTALS.members), number(TOTALS.ageAtLeastMs)];
  return {
    state: members === null ? null : (STATES[Number(cell(TOTALS.state))] ?? null),
    members,
    lag: cell(TOTALS.lag),
    lost: cell(TOTALS.lost),
    lagInTime: atLeastMs === null ? null : { atLeastMs, atMostMs: number(TOTALS.ageAtMostMs) },
  };
}

export async function sparklines(
  history: History,
  groups: readonly string[],
  now: number,
): Promise<Sparklines> {
  const { scans } = await choosePeriod(history, { from: now - SPARKLINE.rangeMs, to: now }, SPARKLINE.points);
  const series = await readSeries(history, 'totals', groups, scans, (_, column) => column === TOTALS.lag);
  return {
    points: scans.map(({ at, afterGap }) => ({ at: isoTime(at), afterGap })),
    lags: groups.map((id) => scans.map((_, i) => known(cellOf(series.get(id), OWN_LANE, TOTALS.lag, i)))),
  };
}
