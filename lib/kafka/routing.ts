import { setTimeout as sleep } from 'node:timers/promises';
import { append } from '@/lib/collections';
import type { BrokerState } from '@/lib/model/snapshot';
import { zip } from './batches';
import { asFault, Fault } from './faults';
import type { Operation } from './operation';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

export interface Route<Item, Answer> {
  /** The broker for each item. On a retry it must not answer from what was known before. */
  locate(items: readonly Item[], retry: boolean): Promise<readonly (BrokerState | Fault)[]>;
  /** An answer for each item, in order. A thrown Fault counts for all of them. */
  ask(broker: BrokerState, items: readonly Item[]): Promise<readonly (Answer | Fault)[]>;
  /** How long to keep retrying. A sixth of the request time-out by default, so that a scan stays timely. */
  patienceMs?: number;
}

interface Slot<Item> {
  item: Item;
  index: number;
}

/** Asks each broker about its own items, and follows those whose leader or coordinator has moved. */
export async function route<Item, Answer>(
  operation: Operation,
  items: readonly Item[],
  { locate, ask, patienceMs = operation.requestTimeoutMs / 6 }: Route<Item, Answer>,
): Promise<(Answer | Fault)[]> {
  const answers = new Array<Answer | Fault>(items.length);
  const itemsOf = (slots: readonly Slot<Item>[]): Item[] => slots.map(({ item }) => item);
  let pending = items.map((item, index): Slot<Item> => ({ item, index }));
  let deadline = Infinity;

  for (let attempt = 0; pending.length > 0; attempt++) {
    const again: Slot<Item>[] = [];
    const settle = (slot: Slot<Item>, answer: Answer | Fault, final = false): void => {
      answers[slot.index] = answer;
      if (!final && answer instanceof Fault && answer.passing) again.push(slot);
    };

    const brokers = new Map<number, BrokerState>();
    const shares = new Map<number, Slot<Item>[]>();
    for (const [slot, place] of zip(pending, await locate(itemsOf(pending), attempt > 0))) {
      if (place instanceof Fault) {
        settle(slot, place);
      } else {
        brokers.set(place.id, place);
        append(shares, place.id, slot);
      }
    }
    await Promise.all(
      Array.from(brokers.values(), async (broker) => {
        const slots = shares.get(broker.id) ?? [];
        // If a fresh look-up names a broker that is already known to be down, waiting will not help.
        const final = attempt > 0 && operation.hasFailed(broker);
        const replies = await ask(broker, itemsOf(slots)).catch((error: unknown) =>
          slots.map(() => asFault(error)),
        );
        for (const [slot, reply] of zip(slots, replies)) settle(slot, reply, final);
      }),
    );

    if (attempt === 0) deadline = Date.now() + patienceMs;
    if (again.length === 0 || Date.now() > deadline) break;
    await sleep(Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS));
    pending = again;
  }
  return answers;
}
