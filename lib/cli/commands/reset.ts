import type { Command } from 'commander';
import { resolveConfig, type ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import { parseOffsetsFile, type OffsetsFile } from '@/lib/formats/offsets-csv';
import { readTextFile } from '@/lib/formats/text-file';
import { assertCoherent, badRequest } from '@/lib/offsets/plan/scope';
import { keepsCommits } from '@/lib/offsets/rows';
import type { Desk } from '@/lib/resets/desk';
import { previewPlan } from '@/lib/resets/preview';
import { liveCluster, requireLive, type LiveCluster } from '@/lib/runtime/cluster';
import { clusterCommand } from '../cluster-options';
import { tell } from '../output';
import { addResetFlags, requestFrom, SOURCE_CLUSTER, type ResetOptions } from './reset-flags';
import { addWriteFlags, forEachGroup, orderFrom, runPlans, withDesk } from './reset-run';

export function resetCommand(): Command {
  return addWriteFlags(addResetFlags(clusterCommand('reset')))
    .description("preview or change a group's commits, with the flags of kafka-consumer-groups")
    .action(reset);
}

/** Opens the connections that only this command's flags ask for. */
async function withOwnFlags(
  desk: Desk,
  options: ResetOptions,
  use: (desk: Desk) => Promise<void>,
): Promise<void> {
  const { timeout, sourceBootstrapServer: bootstrapServers, sourceCommandConfig: commandConfig } = options;
  const { runtime } = desk;
  const opened: LiveCluster[] = [];
  const open = (config: ClusterConfig): LiveCluster => {
    const cluster = liveCluster(config, runtime.config.interval, runtime.store, runtime.log);
    opened.push(cluster);
    return cluster;
  };
  try {
    const { config } = requireLive(desk.cluster);
    const requestTimeoutMs = Number(timeout);
    const cluster =
      timeout === undefined
        ? desk.cluster
        : open({ ...config, connection: { ...config.connection, requestTimeoutMs } });
    const sources =
      bootstrapServers === undefined ? [] : [{ name: SOURCE_CLUSTER, bootstrapServers, commandConfig }];
    const clusters = new Map(runtime.clusters);
    for (const source of resolveConfig({ clusters: sources }, '--source-bootstrap-server').clusters) {
      clusters.set(source.name, open(source));
    }
    await use({ runtime: { ...runtime, clusters }, cluster });
  } finally {
    await Promise.all(opened.map(({ client }) => client.close()));
  }
}

async function allGroups({ cluster }: Desk, file: OffsetsFile | undefined): Promise<string[]> {
  if (file && file.groups.size > 0) return [...file.groups.keys()].filter((id) => id !== null);
  const { groups, problems } = await requireLive(cluster).client.scan();
  const [problem] = problems;
  if (problem) throw new Failure('unreachable', 'groups-missing', problem.message);
  return [...groups.values()].filter((group) => keepsCommits(group) && !group.projection).map(({ id }) => id);
}

async function reset(options: ResetOptions): Promise<void> {
  const named = [...new Set(options.group)];
  const several = named.length !== 1;
  if (named.length === 0 && !options.allGroups)
    throw badRequest('Name a group with --group, or give --all-groups.');
  if (options.timeout !== undefined && !/^[1-9]\d{0,8}$/.test(options.timeout)) {
    throw badRequest('--timeout takes milliseconds, such as 30000.');
  }
  if (several && options.renameFrom !== undefined) throw badRequest('A group can be renamed to one id only.');
  // Bad usage is reported as that, even when the cluster is down.
  assertCoherent(requestFrom(options, named[0] ?? 'any'));
  const { user } = orderFrom(options);
  const file = options.fromFile === undefined ? undefined : parseOffsetsFile(readTextFile(options.fromFile));
  if (several && file?.groups.has(null)) {
    throw badRequest('For several groups the file needs four columns: group,topic,partition,offset.');
  }

  await withDesk(options, (shared) =>
    withOwnFlags(shared, options, async (desk) => {
      const groups = options.allGroups ? await allGroups(desk, file) : named;
      const previews = await forEachGroup(groups, (group) =>
        previewPlan(desk, user, requestFrom(options, group), file),
      );
      if (process.exitCode && options.execute) {
        tell('Nothing was written, because not every group could be previewed.');
        return;
      }
      const concerned = previews.filter(
        ({ plan }) => !options.allGroups || !plan.blockers.some(({ code }) => code === 'nothing-to-do'),
      );
      await runPlans(desk, concerned, options, several);
    }),
  );
}
