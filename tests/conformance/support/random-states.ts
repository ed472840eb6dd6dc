import fc from 'fast-check';
import type { KafkaFixture } from '../../support/kafka';
import { fill, old, range, type State } from './states';

export const RANDOM_STATES = 24;
/** Another seed explores other states: `CONFORMANCE_SEED=7 npm test`. */
export const SEED = Number(process.env.CONFORMANCE_SEED ?? 1);

const shape = fc.record({
  olds: fc.nat(12),
  recents: fc.nat(6),
  deleted: fc.nat(12),
  open: fc.constantFrom(0, 0, 0, 4),
  commit: fc.option(fc.nat(24), { freq: 4 }),
  hasEpoch: fc.boolean(),
});

export async function randomStates(kafka: KafkaFixture): Promise<State[]> {
  const topic = await kafka.createTopic('conformance', { partitions: RANDOM_STATES });
  const shapes = fc.sample(shape, { seed: SEED, numRuns: RANDOM_STATES, unbiased: true });
  return Promise.all(
    shapes.map(async ({ olds, recents, deleted, open, commit, hasEpoch }, partition) => {
      const written = olds + recents;
      const start = Math.min(deleted, written);
      await fill(kafka, topic, olds, recents, partition);
      await kafka.deleteRecords(topic, start, partition);
      const transaction = open
        ? await kafka.openTransaction(topic, open, { partition, timestamp: old() })
        : null;
      const firstRecent = Math.max(olds, start);
      return {
        label: null,
        topic,
        partition,
        commit: commit === null ? undefined : { offset: commit, leaderEpoch: hasEpoch ? 0 : undefined },
        records: range(start, written + open),
        firstRecent: firstRecent < written ? firstRecent : undefined,
        release: transaction?.commit,
      };
    }),
  );
}
