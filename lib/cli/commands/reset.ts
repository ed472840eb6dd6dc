import type { Command } from 'commander';
import { readTextFile } from '@/lib/text-file';
import { assertCoherent } from '@/lib/resets/modes/coherence';
import { NOTHING_TO_DO } from '@/lib/resets/plan/checks';
import { badRequest } from '@/lib/resets/plan/request';
import { clusterOrServerCommand } from '../backend/options';
import { withPlans, type OffsetsText } from '../backend/plans';
import { tell } from '../output';
import { addResetFlags, requestFrom, type ResetOptions } from './reset-flags';
import { addWriteFlags, forEachGroup, applyRequestFrom, runPlans } from './reset-run';

export function resetCommand(): Command {
  return addWriteFlags(addResetFlags(clusterOrServerCommand('reset')))
    .description("preview or change a group's commits, with the flags of kafka-consumer-groups")
    .action(reset);
}

async function readOffsetsFile(path: string): Promise<OffsetsText> {
  const { parseOffsetsFile } = await import('@/lib/resets/csv/offsets-csv');
  const text = readTextFile(path);
  return { text, parsed: parseOffsetsFile(text) };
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
  applyRequestFrom(options);
  const file = options.fromFile === undefined ? undefined : await readOffsetsFile(options.fromFile);
  const inFile = [...(file?.parsed.groups.keys() ?? [])];
  if (several && inFile.includes(null)) {
    throw badRequest('For several groups the file needs four columns: group,topic,partition,offset.');
  }

  await withPlans(options, async (plans) => {
    const all = async (): Promise<string[]> =>
      inFile.length > 0 ? inFile.filter((id) => id !== null) : plans.allGroups();
    const groups = options.allGroups ? await all() : named;
    const previews = await forEachGroup(groups, (group) => plans.preview(requestFrom(options, group), file));
    if (process.exitCode && (options.execute || options.askApproval)) {
      tell('Nothing was written, because not every group could be previewed.');
      return;
    }
    const concerned = previews.filter(
      ({ blockers }) => !options.allGroups || !blockers.some(({ code }) => code === NOTHING_TO_DO),
    );
    await runPlans(plans, concerned, options, several);
  });
}
