// What the benchmark's HTTP clients ask for, and how they are run.
import autocannon from 'autocannon';
import { apiUrl } from '@/lib/api/call';
import { listClusters } from '@/lib/api/clusters';
import { getGroup, listFindings, listGroups } from '@/lib/api/groups';
import { getHistory, getSparklines } from '@/lib/api/history';
import { GROUP_FILTERS, GROUP_SORTS } from '@/lib/monitor/views/group-list';
import { pageUrl } from '@/lib/text/links';
import { groupAt, SIZES, type Size } from '../cluster/layout';

const cluster = 'default';
/** As many rows as the page asks for, and about as many as it shows. */
const [LOADED_ROWS, SHOWN_ROWS] = [150, 30];
const LONGEST_RUN_S = 86_400;

/** The nth request of a kind. */
export type Asks = (n: number) => autocannon.Request;

/** Steps through all groups in no order. */
const someGroup = (size: Size, n: number): string => groupAt((n * 7919) % SIZES[size]).id;

/** Every sort and filter in turn. A third search for the start of some id, and a third are scrolled down. */
export function groupLists(size: Size): Asks {
  return (n) => {
    const sort = GROUP_SORTS[n % GROUP_SORTS.length];
    const filter = GROUP_FILTERS[Math.floor(n / GROUP_SORTS.length) % GROUP_FILTERS.length];
    const turn = Math.floor(n / 2) % 3;
    const search = turn === 1 ? someGroup(size, n).slice(0, 2 + (n % 13)) : '';
    const offset = turn === 2 ? (n * 50) % SIZES[size] : 0;
    return {
      path: apiUrl(listGroups, { cluster, query: { sort, filter, search, offset, limit: LOADED_ROWS } }),
    };
  };
}

export function groups(size: Size): Asks {
  return (n) => ({ path: apiUrl(getGroup, { cluster, query: { id: someGroup(size, n) } }) });
}

/** The triage page and a group's page, with all that they ask of the API. */
export function viewing(size: Size): Asks {
  const kinds: Asks[] = [
    () => ({ path: pageUrl(cluster, '/') }),
    () => ({ path: apiUrl(listClusters, {}) }),
    () => ({ path: apiUrl(listFindings, { cluster, query: { limit: 10 } }) }),
    groupLists(size),
    (n) => ({
      method: 'POST',
      path: apiUrl(getSparklines, { cluster, body: { groups: [] } }),
      body: JSON.stringify({
        groups: Array.from({ length: SHOWN_ROWS }, (_, row) => someGroup(size, n + row)),
      }),
    }),
    (n) => ({ path: pageUrl(cluster, '/group', { id: someGroup(size, n) }) }),
    groups(size),
    (n) => ({ path: apiUrl(getHistory, { cluster, query: { group: someGroup(size, n) } }) }),
  ];
  return (n) => kinds[n % kinds.length]!(Math.floor(n / kinds.length));
}

export interface Latency {
  requests: number;
  p50Ms: number;
  p99Ms: number;
  maxMs: number;
}

interface Clients {
  connections: number;
  /** Requests a second for each. Without it, each asks again as soon as it has its answer. */
  connectionRate?: number;
}

/** Runs the clients for as long as `during` takes. Throws if a request fails, since errors are quick. */
export async function underLoad(
  url: string,
  asks: Asks,
  clients: Clients,
  during: () => Promise<unknown>,
): Promise<Latency> {
  let n = 0;
  let stop = (): void => undefined;
  const finished = new Promise<autocannon.Result>((resolve, reject) => {
    const options: autocannon.Options = {
      url,
      ...clients,
      duration: LONGEST_RUN_S,
      timeout: 120,
      headers: { 'accept-encoding': 'gzip, deflate, br', 'content-type': 'application/json' },
      requests: [{ setupRequest: (request) => ({ ...request, ...asks(n++) }) }],
    };
    const instance = autocannon(options, (error, result) => (error ? reject(error) : resolve(result)));
    stop = () => instance.stop();
  });
  await during().finally(stop);
  const { latency, errors, non2xx, statusCodeStats, '2xx': requests } = await finished;
  if (errors + non2xx > 0 || requests === 0) {
    throw new Error(
      `${errors} requests had no answer. The others' statuses: ${JSON.stringify(statusCodeStats)}`,
    );
  }
  return { requests, p50Ms: latency.p50, p99Ms: latency.p99, maxMs: latency.max };
}
