import { Option, type Command } from 'commander';
import type { AuditQuery } from '@/lib/api/plans';
import { Failure } from '@/lib/errors';
import { PLAN_STATUSES } from '@/lib/offsets/plan/plan';
import { auditAsCsv, auditAsJson, auditEntries, auditFilter } from '@/lib/resets/audit';
import { catchUp } from '@/lib/resets/chores';
import type { Desk } from '@/lib/resets/desk';
import { requireLive } from '@/lib/runtime/cluster';
import { clusterKeyOf } from '@/lib/store/plans-keys';
import { clusterCommand, withCluster, type ClusterOptions } from '../cluster-options';
import { printLines, table, tell, writeResult, type Cell } from '../output';

interface AuditOptions extends ClusterOptions, AuditQuery {
  csv?: boolean;
}

export function auditCommand(): Command {
  return clusterCommand('audit')
    .description('every attempt to apply a plan, newest first')
    .option('--group <text>', "part of a group's id")
    .option('--user <text>', "part of a person's name")
    .addOption(
      new Option('--status <status>', 'only these').choices(
        PLAN_STATUSES.filter((status) => status !== 'preview'),
      ),
    )
    .option('--since <time>', 'UTC unless it has a zone')
    .option('--until <time>', 'not included')
    .addOption(new Option('--csv', 'print CSV, a row for each partition').conflicts('json'))
    .action((options: AuditOptions) =>
      withCluster(options, 'read', (cluster, runtime) => audit({ runtime, cluster }, options)),
    );
}

/** Asks Kafka which cluster it is, and reads back any write that was interrupted there. */
async function caughtUpClusterId(desk: Desk): Promise<string | null> {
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
  return clusterId;
}

async function audit(
  desk: Desk,
  { group, user, status, since, until, json, csv }: AuditOptions,
): Promise<void> {
  const { store } = desk.runtime;
  const filter = auditFilter(desk.cluster.name, await caughtUpClusterId(desk), {
    group,
    user,
    status,
    since,
    until,
  });
  if (json || csv) {
    for await (const text of (json ? auditAsJson : auditAsCsv)(store, filter)) await writeResult(text);
    return;
  }
  const rows: Cell[][] = [];
  for await (const entry of auditEntries(store, filter)) {
    const remarks = [
      ...entry.blockers.map(({ code }) => code),
      entry.unsettled && 'not read back',
      entry.secondLook?.status === 'overwritten' && 'overwritten',
      entry.undoneBy !== null && 'undone',
    ].filter(Boolean);
    const outcome = remarks.length > 0 ? `${entry.status} (${remarks.join(', ')})` : entry.status;
    rows.push([entry.at, entry.planId, entry.user, entry.group, outcome, entry.summary, entry.reason]);
  }
  if (rows.length === 0) tell('No attempt to apply a plan matches.');
  else await printLines(table(['TIME', 'PLAN', 'USER', 'GROUP', 'STATUS', 'WHAT', 'REASON'], rows));
}
