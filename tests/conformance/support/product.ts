// Asks the built command for its forecasts, as a user would, with each group's profile in an offsetscope.yaml.
import { cliJson, configFile, runCli } from '../../support/offsetscope';
import type { Run } from './runs';
import type { Scene } from './scenes';

export interface ForecastJson {
  action: string;
  startsAt?: string;
  skips?: string;
  error?: string;
  stalled?: boolean;
  reason?: string;
}

interface GroupJson {
  id: string;
  outlooks: { key: string; basis: string | null }[];
  partitions: { topic: string; partition: number; forecast: Record<string, ForecastJson> }[];
}

export const topicsOf = ({ states }: Scene) => [...new Set(states.map(({ topic }) => topic))];

/** For each run, by `topic-partition`: the forecast under the policy that the product takes to be the group's. */
export async function askForecasts(scene: Scene): Promise<Map<Run, Record<string, ForecastJson>>> {
  const { kafka, runs, pattern } = scene;
  const subscription = pattern ? { pattern } : { topics: topicsOf(scene) };
  const profiles = runs.map(({ group, tested, settings }) => ({
    groups: group,
    client: tested.client,
    ...settings,
    ...subscription,
  }));
  const flags = [
    '--config',
    configFile({ clusters: [{ name: 'test', bootstrapServers: kafka.bootstrap, profiles }] }),
  ];
  const groups = scene.newGroups ? await check(runs, flags) : await describe(runs, flags);
  return new Map(
    runs.map((run) => {
      const { outlooks, partitions } = groups.find(({ id }) => id === run.group)!;
      const { key } = outlooks.find(({ basis }) => basis !== null)!;
      return [
        run,
        Object.fromEntries(partitions.map((row) => [`${row.topic}-${row.partition}`, row.forecast[key]!])),
      ];
    }),
  );
}

async function describe(runs: Run[], flags: string[]): Promise<GroupJson[]> {
  return (await cliJson(['describe', ...flags, ...runs.flatMap(({ group }) => ['--group', group])])).groups;
}

async function check(runs: Run[], flags: string[]): Promise<GroupJson[]> {
  const groups: GroupJson[] = [];
  for (const { group } of runs) {
    const { exitCode, stdout, stderr } = await runCli(['check', ...flags, '--group', group, '--json']);
    if (exitCode !== 0 && exitCode !== 1) throw new Error(`check exited with ${exitCode}: ${stderr}`);
    groups.push(JSON.parse(stdout).group);
  }
  return groups;
}
