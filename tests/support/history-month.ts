import { sql } from 'kysely';
import type { LagInTimeGauge } from '../../lib/monitor/history/sampling';
import { shardOf } from '../../lib/monitor/history/series';
import type { Store } from '../../lib/store/store';
import { aGroup, aTopic } from './snapshots';

const [MINUTE, HOUR, DAY] = [60, 3_600, 86_400];

export const MONTH_END = 36 * DAY;

/** Past each age, the seconds between scans. */
const SPACINGS = [
  [9 * DAY, 6 * HOUR],
  [2 * DAY + 6 * HOUR, 2 * HOUR],
  [7 * HOUR, 15 * MINUTE],
  [75 * MINUTE, MINUTE],
] as const;

/**
 * The seconds at which to scan so that the store ends as after 36 days of a scan every 10 s. Scans that
 * would since have been thinned and packed away are left out; those that could still be in a block are not.
 */
export function monthOfScans(): number[] {
  const times: number[] = [];
  for (let time = 0; time <= MONTH_END;) {
    times.push(time);
    time += SPACINGS.find(([age]) => MONTH_END - time > age)?.[1] ?? 10;
  }
  return times;
}

function names(prefix: string, count: number, oneShard: boolean): string[] {
  const found: string[] = [];
  for (let n = 0; found.length < count; n++) {
    if (!oneShard || shardOf('commits', `${prefix}${n}`) === 0) found.push(`${prefix}${n}`);
  }
  return found;
}

/**
 * Seeded traffic that is hard to compress. Every commit has a partition of its own, ten to a group and a
 * topic. Each takes 1 to 10,000 records a second, give or take half at random; its commit trails by up to
 * 10 s of them; its log start moves about once an hour.
 *
 * With `oneShard` it is stored just as one of the 128 shards of a cluster 128 times its size.
 */
export function busyCluster(commits: number, { oneShard = false } = {}) {
  const topicNames = names('shop.orders.events.v', commits / 10, oneShard);
  const groupIds = names('shop-order-processor-', commits / 10, oneShard);
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const flows = Array.from({ length: commits / 10 }, () =>
    Array.from({ length: 10 }, () => {
      const rate = 10 ** (4 * random());
      const start = Math.floor(rate * 300 * DAY * random());
      return { rate, start, end: start + Math.floor(rate * 7 * DAY), commit: 0 };
    }),
  );
  let now = 0;
  const gauge: LagInTimeGauge = () => {
    const atLeastMs = random() * 10_000;
    return { atLeastMs, atMostMs: atLeastMs + random() * 10_000 };
  };
  return {
    gauge,
    at(seconds: number) {
      for (const flow of flows.flat()) {
        flow.end += Math.ceil(flow.rate * (seconds - now) * (0.5 + random()));
        flow.commit = Math.max(flow.commit + 1, flow.end - Math.ceil(flow.rate * 10 * random()));
        if (random() < (seconds - now) / HOUR) {
          flow.start = Math.max(flow.start, flow.end - Math.floor(flow.rate * (7 * DAY + HOUR * random())));
        }
      }
      now = seconds;
      return {
        topics: flows.map((flow, n) =>
          aTopic(
            topicNames[n]!,
            flow.map(({ start, end }) => [start, end]),
          ),
        ),
        groups: flows.map((flow, n) =>
          aGroup(groupIds[n]!, { [topicNames[n]!]: flow.map(({ commit }) => commit) }),
        ),
      };
    },
  };
}

/** With its indexes and its free pages. */
export async function databaseBytes(store: Store): Promise<number> {
  const size = sql<{
    bytes: number;
  }>`select page_count * page_size as bytes from pragma_page_count, pragma_page_size`;
  return (await size.execute(store)).rows[0]!.bytes;
}
