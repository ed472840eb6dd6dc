import type { Driver } from '../../support/consumers/driver';
import type { ConsumerOptions } from '../../support/consumers/consumer';
import { uniqueName, type KafkaFixture } from '../../support/kafka';
import { BY_DURATION, type State } from './states';

/** A client under test. What it has and what it defaults to is stated here, apart from what the product believes. */
export interface TestedClient {
  title: string;
  /** Its name in a profile. */
  client: string;
  driver: (bootstrap: string) => Driver;
  policies: string[];
  /** The isolation level that is not its default. */
  otherIsolation: ConsumerOptions['isolation'];
  options?: Partial<ConsumerOptions>;
}

/** The settings that the consumer is given and the profile declares; both leave the rest at the client's default. */
export type Settings = Pick<ConsumerOptions, 'policy' | 'isolation'>;

/** One consumer in a group of its own. */
export interface Run {
  tested: TestedClient;
  settings: Settings;
  group: string;
}

export function settingsOf({ policies, otherIsolation: isolation }: TestedClient): Settings[] {
  const isolationMatters = policies.filter((policy) => policy === 'latest' || policy === BY_DURATION);
  return [
    {},
    ...policies.map((policy) => ({ policy })),
    ...isolationMatters.map((policy) => ({ policy, isolation })),
  ];
}

export function settingsTitle({ policy = 'default', isolation }: Settings): string {
  return [policy.replace(/:.*/, ''), isolation].filter(Boolean).join(', ');
}

export function newRuns(clients: TestedClient[]): Run[] {
  return clients.flatMap((tested) =>
    settingsOf(tested).map((settings) => ({ tested, settings, group: uniqueName('conformance') })),
  );
}

export async function commitAll(kafka: KafkaFixture, runs: Run[], states: State[]): Promise<void> {
  const commits = states.flatMap(({ topic, partition, commit }) =>
    commit ? [{ topic, partition, ...commit }] : [],
  );
  await Promise.all(runs.map(({ group }) => kafka.commit(group, commits)));
}
