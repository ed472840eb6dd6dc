import { Option, type Command } from 'commander';
import { localUser } from '@/lib/auth/access';
import { Failure } from '@/lib/errors';
import { formatOffsetsCsv } from '@/lib/formats/offsets-csv';
import { HAS_MEMBERS } from '@/lib/offsets/plan/group-checks';
import type { Plan } from '@/lib/offsets/plan/plan';
import type { PlanRecord } from '@/lib/offsets/plan/record';
import { reasonSchema } from '@/lib/offsets/plan/request';
import { badRequest } from '@/lib/offsets/plan/scope';
import { applyPlan, keepPreview, OLD_GROUP_REMAINS, type Order } from '@/lib/resets/apply';
import { findPlan, type Desk } from '@/lib/resets/desk';
import { parseDuration } from '@/lib/text/time';
import { isGivenByFlags, withCluster, type ClusterOptions } from '../cluster-options';
import { EXIT, EXIT_FOR_FAILURE } from '../exit-status';
import { printJson, printLines, tell, writeResult } from '../output';
import { changesTable, tellObstacles, tellOutcome, tellPreview } from './reset-text';
import { afterSecondLook, untilFired } from './reset-waits';

export interface WriteOptions extends ClusterOptions {
  execute?: boolean;
  export?: boolean;
  reason?: string;
  acknowledge?: boolean;
  whenStopped?: boolean;
  deadline?: string;
  secondLook: boolean;
}

/** These stop a write, but take nothing from a preview: a live group's backup is a good one. */
const SPARE_A_PREVIEW = [HAS_MEMBERS, 'read-only', 'protected-group', 'plan-waiting'];

export function addWriteFlags(command: Command): Command {
  return command
    .optionsGroup('Applying:')
    .option('--execute', 'write it; without this, it is a preview')
    .addOption(new Option('--dry-run', 'a preview, which is the default').conflicts('execute'))
    .addOption(new Option('--export', 'print the new offsets as CSV').conflicts('json'))
    .option('--reason <text>', 'for the audit')
    .option('--acknowledge', 'accept a skip or a replay above the configured size')
    .option('--when-stopped', 'wait until the members have left; Ctrl-C cancels')
    .option('--deadline <duration>', 'how long to wait for that (default: 15m)')
    .option('--no-second-look', 'exit without reading the commits again a little later');
}

export function withDesk<Result>(
  options: WriteOptions,
  use: (desk: Desk) => Promise<Result>,
): Promise<Result> {
  return withCluster(options, options.execute ? 'write' : 'read', (cluster, runtime) => {
    // For a cluster given by flags --execute is the leave to write, so its absence is no blocker.
    if (cluster.source !== 'live' || !isGivenByFlags(options)) return use({ runtime, cluster });
    return use({ runtime, cluster: { ...cluster, config: { ...cluster.config, allowWrites: true } } });
  });
}

export function orderFrom({
  reason,
  acknowledge = false,
  whenStopped = false,
  deadline,
}: WriteOptions): Omit<Order, 'confirm'> {
  const ms = deadline === undefined ? undefined : parseDuration(deadline);
  if (ms === null) throw badRequest(`--deadline ${deadline}: expected a duration such as 15m.`);
  const parsed = reasonSchema.optional().safeParse(reason);
  if (!parsed.success) throw badRequest('--reason is too long.');
  return { user: localUser(), reason: parsed.data, acknowledge, whenStopped, deadline: ms };
}

/** Keeps the gravest. */
export function exitWith(status: number): void {
  process.exitCode = Math.max(Number(process.exitCode ?? EXIT.done), status);
}

/** With several groups, one that fails is reported and the others go on. */
export async function forEachGroup<Item, Result>(
  items: readonly Item[],
  step: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    try {
      results.push(await step(item));
    } catch (error) {
      if (items.length === 1 || !(error instanceof Failure) || error.code === 'cluster-unreachable')
        throw error;
      tell(`Error: ${error.message}`);
      exitWith(EXIT_FOR_FAILURE[error.kind]);
    }
  }
  return results;
}

async function execute(desk: Desk, previews: readonly PlanRecord[], options: WriteOptions): Promise<Plan[]> {
  const order = orderFrom(options);
  const attempts = await forEachGroup(previews, async (record) => {
    const { id, group } = await keepPreview(desk, record);
    const plan = await applyPlan(desk, id, { ...order, confirm: group });
    if (plan.status !== 'waiting') tellOutcome(plan, record.plan, options);
    return plan;
  });
  await untilFired(
    desk,
    attempts.filter(({ status }) => status === 'waiting'),
  );
  const plans: Plan[] = [];
  for (const attempt of attempts) {
    const plan = attempt.status === 'waiting' ? await findPlan(desk, attempt.id) : attempt;
    if (plan !== attempt) tellOutcome(plan, attempt, options);
    plans.push(options.secondLook ? await afterSecondLook(desk, plan) : plan);
  }
  return plans;
}

function exitStatusOf({ status, unsettled, blockers, warnings, secondLook }: Plan): number {
  if (status === 'preview')
    return blockers.every(({ code }) => SPARE_A_PREVIEW.includes(code)) ? EXIT.done : EXIT.refused;
  if (unsettled) return EXIT.unreachable;
  const spoilt =
    secondLook?.status === 'overwritten' || warnings.some(({ code }) => code === OLD_GROUP_REMAINS);
  return status === 'applied' && !spoilt ? EXIT.done : EXIT.refused;
}

/** Shows previews, applies them if told to, prints the result and sets the exit status. */
export async function runPlans(
  desk: Desk,
  previews: readonly PlanRecord[],
  options: WriteOptions,
  several: boolean,
): Promise<void> {
  for (const { plan } of previews) {
    tellPreview(plan);
    if (!options.execute) tellObstacles(plan);
  }
  if (options.whenStopped && previews[0]) tell(previews[0].plan.whenStoppedRule);
  const plans = options.execute ? await execute(desk, previews, options) : previews.map(({ plan }) => plan);
  if (!options.execute) tell('This is a preview. Add --execute to write it.');
  for (const plan of plans) exitWith(exitStatusOf(plan));

  if (options.json) return printJson(several ? { plans } : plans[0]);
  // The table of a refused plan would read as if it had been written.
  for (const plan of plans.filter(({ status }) => status !== 'refused' && status !== 'cancelled')) {
    const rows = plan.changes.map((change) => ({ ...change, offset: change.to }));
    if (options.export) await writeResult(formatOffsetsCsv(rows, several ? plan.group : undefined));
    else await printLines([...changesTable(plan), ...(several ? [''] : [])]);
  }
}
