import type { Command } from 'commander';
import { requireGroup, type Assessment } from '@/lib/offsets/assessment';
import { viewGroup } from '@/lib/offsets/group-view';
import { isoTime } from '@/lib/text/time';
import { clusterCommand, collect, fromOption, withCluster, type ClusterOptions } from '../cluster-options';
import { groupText } from '../group-text';
import { printableJson, printLines, tell, writeResult } from '../output';

interface DescribeOptions extends ClusterOptions {
  group?: string[];
}

export function describeCommand(): Command {
  return clusterCommand('describe')
    .description('positions and forecasts, a row for each partition')
    .option('--group <id>', 'only this group; may be repeated', collect)
    .addOption(fromOption())
    .action(describe);
}

async function describe(options: DescribeOptions): Promise<void> {
  const assessment = await withCluster(options, 'read', ({ reader }) => reader.read(options.group));
  const ids = [...new Set(options.group ?? assessment.groups.keys())];
  for (const id of ids) requireGroup(assessment, id);
  for (const { message } of assessment.snapshot.problems) tell(`Warning: ${message}`);

  if (options.json) return printGroupsAsJson(assessment, ids);
  if (ids.length === 0) tell('The cluster has no groups, or none that this principal may describe.');
  for (const id of ids) await printLines(groupText(viewGroup(assessment, id)));
}

/** A group at a time: a million partitions with their forecasts are too much for one string. */
async function printGroupsAsJson(assessment: Assessment, ids: readonly string[]): Promise<void> {
  const { scannedAt, problems } = assessment.snapshot;
  await writeResult(`{"scannedAt":"${isoTime(scannedAt)}","problems":${printableJson(problems)},"groups":[`);
  for (const [index, id] of ids.entries()) {
    await writeResult((index > 0 ? ',' : '') + printableJson(viewGroup(assessment, id)));
  }
  await writeResult(']}\n');
}
