import type { GroupPoint, HistoryView, ChartEvent, Projection } from './schemas';
import type { Span } from './tables/scans';
import type { History } from './tables/history';
import { isoTime } from '@/lib/text/time';
import type { ColumnFilter } from './block';
import { chartEventsOf, chartEventsToShow, type ChartEventsRequest } from './chart-events';
import { choosePeriod, type ChosenScan, type Period } from './period';
import { project } from './projection';
import { advancesOf, consumed, produced, ratesOf } from './rates';
import { readOneSeries, readSeries } from './read';
import { scopeOf, type Question, type Scope } from './scope';
import { known, OWN_LANE, type Series } from './series';
import { totalsAt } from './totals';
import { backlogsOf, cellsAt, placementOf, partitionSeriesOf } from './partition-series';
import type { ClusterView } from '../view';

const POINTS = { most: 360, least: 30 };
/** Bounds the memory and the time of one answer: a wide group gets fewer points. */
const MOST_CELLS = 1_000_000;

export interface HistoryRequest extends Question, ChartEventsRequest {
  rates: boolean;
  /** With no scan since this time, the collector is not watching. */
  overdueSince: number;
}

/** The partitions in scope at the chosen scans. */
interface Offsets {
  commits: ReadonlyMap<string, Series>;
  logs: ReadonlyMap<string, Series>;
}

export async function viewHistory(
  history: History,
  view: ClusterView,
  request: HistoryRequest,
): Promise<HistoryView> {
  const scope = scopeOf(request, view);
  // A whole group's lag is stored as a total, so only its rates need its partitions.
  const byPartition = request.topic !== undefined || request.rates;
  const affordable = byPartition ? Math.floor(MOST_CELLS / Math.max(scope.columns, 1)) : POINTS.most;
  const period = await choosePeriod(
    history,
    request,
    Math.max(Math.min(affordable, POINTS.most), POINTS.least),
  );
  const { scans, recorded } = period;
  const offsets = byPartition
    ? await readOffsets(history, scope, request, scans)
    : { commits: new Map(), logs: new Map() };

  const gaps = gapsOf(period, request);
  const upToDate =
    recorded !== null && recorded.to >= request.overdueSince && recorded.to === scans.at(-1)?.at;
  const groups: GroupHistory[] = [];
  for (const id of scope.groups) groups.push(await groupHistory(history, id, offsets, scans, request));
  const partitions = partitionSeriesOf(offsets.logs, scans);
  const producedRates = ratesOf(await advancesOf(produced, partitions, scans), scans);
  const only = request.partition === undefined ? undefined : partitions[0];

  return {
    ...isoSpan(request),
    beginsAt: recorded && isoTime(recorded.from),
    groups: groups.map(({ id, projection }) => ({ id, projection: upToDate ? projection : null })),
    groupsLeftOut: scope.groupsLeftOut,
    points: scans.map(({ at, afterGap }, i) => ({
      at: isoTime(at),
      afterGap,
      produced: producedRates[i] ?? null,
      logStart: only ? known(cellsAt(only, i).start) : null,
      end: only ? known(cellsAt(only, i).end) : null,
      groups: groups.flatMap(({ points }) => points[i] ?? []),
    })),
    gaps: gaps.map(isoSpan),
    marks: chartEventsToShow(groups.flatMap(({ marks }) => marks)),
  };
}

function isoSpan({ from, to }: Span): { from: string; to: string } {
  return { from: isoTime(from), to: isoTime(to) };
}

/** With the one that is still open. */
function gapsOf({ gaps, recorded }: Period, { from, to, overdueSince }: HistoryRequest): Span[] {
  if (!recorded || recorded.to >= overdueSince || recorded.to >= to) return gaps;
  return [...gaps, { from: Math.max(recorded.to, from), to }];
}

async function readOffsets(
  history: History,
  scope: Scope,
  { partition }: Question,
  scans: readonly ChosenScan[],
): Promise<Offsets> {
  const inPartition: ColumnFilter = (lane, column) => lane === OWN_LANE || column === (partition ?? column);
  const named = scope.topics && new Set([OWN_LANE, ...scope.topics]);
  const inScope: ColumnFilter = (lane, column) => (named?.has(lane) ?? true) && inPartition(lane, column);
  const commits = await readSeries(history, 'commits', scope.groups, scans, inScope);
  const topics =
    scope.topics ??
    [...commits.values()].flatMap((series) => [...series.keys()]).filter((lane) => lane !== OWN_LANE);
  return { commits, logs: await readSeries(history, 'logs', topics, scans, inPartition) };
}

interface GroupHistory {
  id: string;
  points: GroupPoint[];
  marks: ChartEvent[];
  projection: Projection | null;
}

async function groupHistory(
  history: History,
  id: string,
  { commits, logs }: Offsets,
  scans: readonly ChosenScan[],
  request: HistoryRequest,
): Promise<GroupHistory> {
  const totals = await readOneSeries(history, 'totals', id, scans);
  const { marks, jumps } = await chartEventsOf(history, id, request);
  const partitions = partitionSeriesOf(logs, scans, commits.get(id));
  const backlogs = request.topic === undefined ? [] : await backlogsOf(partitions, scans);
  const rates = ratesOf(await advancesOf(consumed, partitions, scans, jumps), scans);
  const only = request.partition === undefined ? undefined : partitions[0];
  const points = scans.map((_, i) => {
    const cells = only && cellsAt(only, i);
    return {
      ...totalsAt(totals, i),
      ...backlogs[i],
      consumed: rates[i] ?? null,
      committed: cells ? known(cells.commit) : null,
      position: (cells && placementOf(cells)?.position) ?? null,
    };
  });
  return { id, points, marks, projection: only ? await project(only, scans, jumps) : null };
}
