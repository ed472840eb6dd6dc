import { localUser } from '@/lib/auth/access';
import { resolveConfig, type ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Surroundings } from '@/lib/monitor/collector';
import { auditAsCsv, auditAsJson, auditEntries, auditFilter, type AuditQuery } from '@/lib/resets/audit';
import { findPlan, type Actor, type ResetContext } from '@/lib/resets/context';
import { attend, cancelPlan, catchUp } from '@/lib/resets/pending';
import type { Plan } from '@/lib/resets/plan/plan';
import { viewOf } from '@/lib/resets/plan/show';
import type { PlanView } from '@/lib/resets/plan/view';
import { previewPlan } from '@/lib/resets/preview';
import { resettableGroups } from '@/lib/resets/read';
import { applyPlan } from '@/lib/resets/rename';
import type { AuditFilter } from '@/lib/resets/tables/audit';
import { clusterKeyOf } from '@/lib/resets/tables/keys';
import { previewUndo } from '@/lib/resets/undo';
import { liveCluster, requireAble, type Cluster } from '@/lib/runtime/cluster';
import { resetsOf } from '@/lib/runtime/resets';
import type { Runtime } from '@/lib/runtime/runtime';
import { configFrom, DEFAULT_CONFIG_FILE, withCluster } from '../cluster-options';
import { SOURCE_CLUSTER } from '../commands/reset-flags';
import { tell } from '../output';
import { folderConfigFor } from './folder-config';
import type { PlanOptions, Plans } from './plans';

/** Asks Kafka which cluster it is, and reads back any write that was interrupted there. */
async function caughtUpFilter(context: ResetContext, query: AuditQuery): Promise<AuditFilter> {
  const { name, scan } = context.cluster;
  let clusterId: string | null = null;
  try {
    ({ clusterId } = await scan({ groups: [] }));
    await catchUp(context, clusterKeyOf({ cluster: name, clusterId }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    tell(
      `Warning: ${error.message}${clusterId === null ? ` These are the plans made under the name ${name}.` : ''}`,
    );
  }
  return auditFilter(name, clusterId, query);
}

function plansAt(context: ResetContext): Plans {
  const { store } = context;
  const actor: Actor = { user: localUser(), identities: [], isPerson: false };
  // A preview leaves no trace, so it is stored only on being applied.
  const unstored = new Map<string, Plan>();
  const held = (plan: Plan): PlanView => {
    unstored.set(plan.proposal.id, plan);
    return viewOf(plan);
  };
  return {
    remote: null,
    allGroups: () => resettableGroups(context.cluster),
    preview: async (request, file) => held(await previewPlan(context, actor, request, file?.parsed)),
    previewUndo: async (id) => held(await previewUndo(context, actor, id)),
    find: async (id) => viewOf(await findPlan(context, id)),
    async apply({ id, group }, given) {
      const request = { ...given, user: actor.user, confirm: group };
      const preview = unstored.get(id);
      unstored.delete(id);
      return viewOf(await applyPlan(context, preview ?? (await findPlan(context, id)), request, !preview));
    },
    cancel: async (id) => viewOf(await cancelPlan(context, await findPlan(context, id), actor.user)),
    attend: ({ id }) => attend(context, id),
    async *auditEntries(query) {
      yield* auditEntries(store, await caughtUpFilter(context, query));
    },
    async *auditText(query, format) {
      yield* (format === 'csv' ? auditAsCsv : auditAsJson)(store, await caughtUpFilter(context, query));
    },
  };
}

/** Opens the cluster, and the connections that only the flags of `reset` ask for. */
export async function withLocalPlans<Result>(
  options: PlanOptions,
  use: (plans: Plans) => Promise<Result>,
): Promise<Result> {
  const { timeout, sourceBootstrapServer: bootstrapServers, sourceCommandConfig: commandConfig } = options;
  // For a cluster given by flags --execute is the leave to write, so its absence is no blocker.
  const given = configFrom(options, true);
  const folder = await folderConfigFor(options, given);
  const name = folder?.clusters[0]?.name;
  if (folder) tell(`${DEFAULT_CONFIG_FILE} has this cluster as ${name}, so its guards and its audit apply.`);
  const withChosen = async (chosen: Cluster, runtime: Runtime): Promise<Result> => {
    const surroundings: Surroundings = {
      intervalMs: runtime.config.interval,
      store: runtime.store,
      database: runtime.database,
      log: runtime.log,
    };
    const opened: Cluster[] = [];
    const open = (config: ClusterConfig): Cluster => {
      const cluster = liveCluster(config, surroundings, null);
      opened.push(cluster);
      return cluster;
    };
    try {
      const live = requireAble(chosen, 'reset');
      const { config } = live;
      const cluster =
        timeout === undefined
          ? live
          : open({ ...config, connection: { ...config.connection, requestTimeoutMs: Number(timeout) } });
      const clusters = new Map(runtime.clusters).set(cluster.name, cluster);
      if (bootstrapServers !== undefined) {
        const sources = [{ name: SOURCE_CLUSTER, bootstrapServers, commandConfig }];
        for (const source of resolveConfig({ clusters: sources }, '--source-bootstrap-server').clusters) {
          clusters.set(source.name, open(source));
        }
      }
      return await use(plansAt(resetsOf({ runtime: { ...runtime, clusters }, cluster })));
    } finally {
      await Promise.all(opened.map(({ client }) => client.close()));
    }
  };
  const intent = options.execute ? 'write' : 'read';
  return withCluster({ ...options, cluster: name ?? options.cluster }, intent, withChosen, folder ?? given);
}
