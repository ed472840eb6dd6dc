import { emptySince, memberlessMoves } from '@/lib/monitor/history/lookups';
import type { GroupPast } from './plan/group-checks';
import type { Plan } from './plan/plan';
import type { Reading } from './plan/record';
import type { Circumstances } from './plan/review';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { choresOf } from './tables/plans';
import { writesTo } from './tables/audit';
import { clusterKeyOf, groupKeyOf } from './tables/keys';
import type { Store } from '@/lib/store/store';
import { rulesOf, type Desk } from './desk';
import { exactExpiry } from './expiry';
import { withEventsCounted } from './projections';
import { profileOf } from '@/lib/model/knowledge';

const RECENT_MS = 15 * 60_000;

async function pastOf(store: Store, plan: Plan, now: number): Promise<GroupPast> {
  const history = historyOf(store, plan.clusterId, plan.cluster);
  const recently = { from: now - RECENT_MS, to: now };
  const empty = await emptySince(history, plan.group);
  const { moves, observed } = await memberlessMoves(history, plan.group, recently);
  const ours = moves.length > 0 ? await writesTo(store, plan, recently) : [];
  const byOthers = moves.filter(
    ({ from, to }) =>
      !ours.some(
        ({ checkedAt, finishedAt }) => Date.parse(checkedAt) <= to && Date.parse(finishedAt ?? '') >= from,
      ),
  );
  return { empty, loneCommitAt: byOthers.at(-1)?.to ?? null, observed };
}

async function rivalOf(store: Store, plan: Plan, now: number): Promise<Circumstances['rival']> {
  const groupKey = groupKeyOf(plan);
  for (const { id, chore, at, ...other } of await choresOf(store, clusterKeyOf(plan))) {
    const waits = chore === 'fire' && at !== null && Date.parse(at) > now;
    if (waits && other.groupKey === groupKey && id !== plan.id) return { id, deadline: at };
  }
  return null;
}

/** All that the guards weigh besides the plan itself. */
export async function circumstancesOf(
  { runtime, cluster }: Desk,
  plan: Plan,
  reading: Reading,
): Promise<Circumstances> {
  // Only the profile is wanted, so there is no group to work out findings for.
  const { knowledge } = await cluster.reader.judge({ ...reading.snapshot, groups: new Map() });
  return {
    reading: await withEventsCounted(cluster, plan, reading),
    rules: rulesOf(cluster),
    profile: profileOf(knowledge.profiles, plan.group),
    past: {
      ...(await pastOf(runtime.store, plan, reading.at)),
      expiresAt: await exactExpiry(cluster, reading),
    },
    rival: await rivalOf(runtime.store, plan, reading.at),
  };
}
