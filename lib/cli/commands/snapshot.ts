import type { Command } from 'commander';
import { formatSnapshotFile } from '@/lib/formats/snapshot-file';
import { UNDECLARED } from '@/lib/offsets/profile';
import { printable } from '@/lib/text/escapes';
import { clusterCommand, withCluster, type ClusterOptions } from '../cluster-options';
import { tell, writeResult } from '../output';

export function snapshotCommand(): Command {
  return clusterCommand('snapshot')
    .description("write the cluster's state to stdout as versioned JSON, for --from")
    .action((options: ClusterOptions) =>
      withCluster(options, 'read', async ({ name, reader }) => {
        const { snapshot, knowledge } = await reader.read();
        for (const { message } of snapshot.problems) tell(`Warning: ${message}`);
        const declared = [...snapshot.groups.keys()].map((id) => [id, knowledge.profileOf(id)] as const);
        const profiles = new Map(declared.filter(([, profile]) => profile !== UNDECLARED));
        await writeResult(`${printable(formatSnapshotFile({ cluster: name, snapshot, profiles }))}\n`);
      }),
    );
}
