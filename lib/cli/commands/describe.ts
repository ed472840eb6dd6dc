import type { Command } from 'commander';
import type { Description } from '@/lib/monitor/readings';
import { clusterOrServerCommand } from '../backend/options';
import { withReadings } from '../backend/readings';
import { collect, fromOption, type ClusterOptions } from '../cluster-options';
import { groupText } from '../group-text';
import { printableJson, printLines, tell, writeResult } from '../output';

interface DescribeOptions extends ClusterOptions {
  group?: string[];
}

export function describeCommand(): Command {
  return clusterOrServerCommand('describe')
    .description('positions and forecasts, a row for each partition')
    .option('--group <id>', 'only this group; may be repeated', collect)
    .addOption(fromOption())
    .action(describe);
}

async function describe(options: DescribeOptions): Promise<void> {
  const description = await withReadings(options, (readings) => readings.describe(options.group));
  for (const { message } of description.problems) tell(`Warning: ${message}`);

  if (options.json) return printGroupsAsJson(description);
  if (description.groupCount === 0)
    tell('The cluster has no groups, or none that this principal may describe.');
  for await (const group of description.groups) await printLines(groupText(group));
}

async function printGroupsAsJson({ scannedAt, problems, groups }: Description): Promise<void> {
  await writeResult(`{"scannedAt":"${scannedAt}","problems":${printableJson(problems)},"groups":[`);
  let separator = '';
  for await (const group of groups) {
    await writeResult(separator + printableJson(group));
    separator = ',';
  }
  await writeResult(']}\n');
}
