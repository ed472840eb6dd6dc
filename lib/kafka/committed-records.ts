import { LIMITS } from '@/lib/limits';
import { zip } from './batches';
import type { CommittedRecord, CommittedRecords, FetchBudget } from './cluster-client';
import { Fault } from './faults';
import { fetchBatches, unreadableRecords, type Fetched, type Position } from './fetch';
import type { Leaders } from './leaders';
import { MalformedData } from './protocol/bytes';
import { readBatches, readKeyAndValue, readRecords } from './protocol/record-batches';

/** A broker sends aborted records like any others, with a list of where each aborted transaction begins. */
function committedOf(fetched: Fetched, from: bigint, room: { bytes: number }): CommittedRecords {
  const upcoming = fetched.abortedTransactions.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint | null>();
  const records: CommittedRecord[] = [];
  let next = from;

  for (const batch of readBatches(fetched.records)) {
    if (room.bytes <= 0) break;
    for (let first; (first = upcoming.at(-1)) && first.firstOffset < batch.nextOffset; upcoming.pop()) {
      aborting.add(first.producerId);
    }
    if (batch.control) {
      aborting.delete(batch.transactionOf);
    } else if (!aborting.has(batch.transactionOf)) {
      for (const record of readRecords(batch)) {
        const { offset, timestamp, body } = record;
        room.bytes -= body.length;
        if (offset >= from) records.push({ offset, timestamp, ...readKeyAndValue(record) });
      }
    }
    if (batch.nextOffset > next) next = batch.nextOffset;
  }
  return { records, next, lastStable: fetched.lastStable };
}

export async function readCommittedRecords(
  leaders: Leaders,
  positions: readonly Position[],
  bytesEach: number,
  budget?: FetchBudget,
): Promise<(CommittedRecords | Fault)[]> {
  const answers = await fetchBatches(leaders, positions, { bytesEach, isolation: 'read_committed', budget });
  // A few fetched bytes can inflate a thousandfold. Batches past this are left for the next call.
  const room = { bytes: LIMITS.decompressedBatchBytes };
  return zip(positions, answers).map(([{ offset }, fetched]) => {
    try {
      return fetched instanceof Fault ? fetched : committedOf(fetched, offset, room);
    } catch (error) {
      if (error instanceof MalformedData) return unreadableRecords(error);
      throw error;
    }
  });
}
