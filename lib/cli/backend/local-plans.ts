import type { AuditQuery } from '@/lib/api/plans';
import { localUser } from '@/lib/auth/access';
import type { Surroundings } from '@/lib/monitor/collector';
import { resolveConfig, type ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Plan } from '@/lib/resets/plan/plan';
import type { PlanRecord } from '@/lib/resets/plan/record';
import { applyPlan, applyUnstored } from '@/lib/resets/apply';
import { auditAsCsv, auditAsJson, auditEntries, auditFilter } from '@/lib/resets/audit';
import { attendTo, cancelPlan, catchUp } from '@/lib/resets/chores';
import { findPlan, resettableGroups, type Actor, type Desk } from '@/lib/resets/desk';
import { previewPlan } from '@/lib/resets/preview';
import { previewUndo } from '@/lib/resets/undo';
import { liveCluster, requireLive, type LiveCluster } from '@/lib/runtime/cluster';
import type { AuditFilter } from '@/lib/resets/tables/audit';
import { clusterKeyOf } from '@/lib/resets/tables/keys';
import { isGivenByFlags, withCluster } from '../cluster-options';
import { SOURCE_CLUSTER } from '../commands/reset-flags';
import { tell } from '../output';
import type { PlanOptions, Plans } from './plans';

/** Asks Kafka which cluster it is, and reads back any write that was interrupted there. */
async function caughtUpFilter(desk: Desk, query: AuditQuery): Promise<AuditFilter> {
  const { name, client } = requireLive(desk.cluster);
  let clusterId: string | null = null;
  try {
    ({ clusterId } = await client.scan({ groups: [] }));
    await catchUp(desk, clusterKeyOf({ cluster: name, clusterId }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    tell(
      `Warning: ${error.message}${clusterId === null ? ` These are the plans made under the name ${name}.` : ''}`,
    );
  }
  return auditFilter(name, clusterId, query);
}

function plansAt(desk: Desk): Plans {
  const { store } = desk.runtime;
  const actor: Actor = { user: localUser(), identities: [], isPerson: false };
  // A preview leaves no trace, so it is stored only on being applied.
  const unstored = new WeakMap<Plan, PlanRecord>();
  const held = (record: PlanRecord): Plan => {
    unstored.set(record.plan, record);
    return record.plan;
  };
  return {
    remote: null,
    allGroups: () => resettableGroups(desk.cluster),
    preview: async (request, file) => held(await previewPlan(desk, actor, request, file?.parsed)),
    previewUndo: async (id) => held(await previewUndo(desk, actor, id)),
    find: (id) => findPlan(desk, id),
    apply(plan, given) {
      const order = { ...given, user: actor.user, confirm: plan.group };
      const record = unstored.get(plan);
      unstored.delete(plan);
      return record ? applyUnstored(desk, record, order) : applyPlan(desk, plan, order);
    },
    cancel: (id) => cancelPlan(desk, id, actor.user),
    attend: (plan) => attendTo(desk, plan),
    async *auditEntries(query) {
      yield* auditEntries(store, await caughtUpFilter(desk, query));
    },
    async *auditText(query, format) {
      yield* (format === 'csv' ? auditAsCsv : auditAsJson)(store, await caughtUpFilter(desk, query));
    },
  };
}

/** Opens the cluster, and the connections that only the flags of `reset` ask for. */
export function withLocalPlans<Result>(
  options: PlanOptions,
  use: (plans: Plans) => Promise<Result>,
): Promise<Result> {
  const { timeout, sourceBootstrapServer: bootstrapServers, sourceCommandConfig: commandConfig } = options;
  return withCluster(options, options.execute ? 'write' : 'read', async (chosen, runtime) => {
    const surroundings: Surroundings = {
      intervalMs: runtime.config.interval,
      store: runtime.store,
      database: () => chosen.collector.health.database,
      log: runtime.log,
    };
    const opened: LiveCluster[] = [];
    const open = (config: ClusterConfig): LiveCluster => {
      const cluster = liveCluster(config, surroundings, null);
      opened.push(cluster);
      return cluster;
    };
    try {
      const live = requireLive(chosen);
      // For a cluster given by flags --execute is the leave to write, so its absence is no blocker.
      const config = { ...live.config, allowWrites: live.config.allowWrites || isGivenByFlags(options) };
      const cluster =
        timeout === undefined
          ? { ...live, config }
          : open({ ...config, connection: { ...config.connection, requestTimeoutMs: Number(timeout) } });
      const clusters = new Map(runtime.clusters).set(cluster.name, cluster);
      if (bootstrapServers !== undefined) {
        const sources = [{ name: SOURCE_CLUSTER, bootstrapServers, commandConfig }];
        for (const source of resolveConfig({ clusters: sources }, '--source-bootstrap-server').clusters) {
          clusters.set(source.name, open(source));
        }
      }
      return await use(plansAt({ runtime: { ...runtime, clusters }, cluster }));
    } finally {
      await Promise.all(opened.map(({ client }) => client.close()));
    }
  });
}
