import type { Command } from 'commander';
import { localUser } from '@/lib/auth/access';
import { cancelPlan } from '@/lib/resets/chores';
import { previewUndo } from '@/lib/resets/undo';
import { clusterCommand, withCluster, type ClusterOptions } from '../cluster-options';
import { printJson, tell } from '../output';
import { addWriteFlags, orderFrom, runPlans, withDesk, type WriteOptions } from './reset-run';

const PLAN_ID_HELP = 'as printed by reset, or listed by audit';

export function undoCommand(): Command {
  return addWriteFlags(clusterCommand('undo'))
    .description('put back the commits that a plan replaced')
    .argument('<plan-id>', PLAN_ID_HELP)
    .action((id: string, options: WriteOptions) =>
      withDesk(options, async (desk) =>
        runPlans(desk, [await previewUndo(desk, orderFrom(options).user, id)], options, false),
      ),
    );
}

export function cancelCommand(): Command {
  return clusterCommand('cancel')
    .description('cancel a plan that is waiting for its group to stop')
    .argument('<plan-id>', PLAN_ID_HELP)
    .action(async (id: string, options: ClusterOptions) => {
      const plan = await withCluster(options, 'read', (cluster, runtime) =>
        cancelPlan({ runtime, cluster }, id, localUser()),
      );
      tell(`${plan.group}: plan ${id} is cancelled. Nothing was written.`);
      if (options.json) await printJson(plan);
    });
}
