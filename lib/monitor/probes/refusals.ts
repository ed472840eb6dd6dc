import { Failure } from '@/lib/errors';
import type { PartitionResult } from '@/lib/kafka/cluster-client';
import type { Problem } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';

const RETRY_AFTER_MS = 600_000;
const LASTING: readonly Problem['code'][] = ['not-authorised', 'unsupported', 'not-recorded'];

/** The topics on which one kind of probe is of no use. Every denied request is a line in a broker's log. */
export class Refusals {
  readonly #until = new Map<string, number>();

  has(topic: string, now: number): boolean {
    const until = this.#until.get(topic);
    if (until !== undefined && until <= now) this.#until.delete(topic);
    return until !== undefined && until > now;
  }

  /** Pairs each item with its answer, and leaves out those without one: a probe that fails fails no scan. */
  async answers<Item, Value>(
    items: readonly Item[],
    now: number,
    ask: (items: readonly Item[]) => Promise<PartitionResult<Value>[]>,
  ): Promise<[Item, Value][]> {
    if (items.length === 0) return [];
    const results = await ask(items).catch((error: unknown) => {
      if (error instanceof Failure) return [];
      throw error;
    });
    await pace();
    const answered: [Item, Value][] = [];
    items.forEach((item, index) => {
      const result = results[index];
      if (result?.problem === null) answered.push([item, result.value]);
      else if (result && LASTING.includes(result.problem.code))
        this.#until.set(result.topic, now + RETRY_AFTER_MS);
    });
    return answered;
  }
}
