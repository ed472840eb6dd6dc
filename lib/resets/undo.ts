import { Failure } from '@/lib/errors';
import type { PlanRecord } from './plan/record';
import { resolveUndo } from './plan/undo';
import { partitionsWords } from './plan/words';
import { groupKeyOf } from './tables/keys';
import { LOCK_PATIENCE_MS } from './apply';
import { readFor, recordOf, type Actor, type Desk } from './desk';
import { withGroupLock } from './lock';
import { drawUp } from './preview';
import { readBackInterrupted } from './write';

async function settledRecord(desk: Desk, id: string): Promise<PlanRecord> {
  const record = await recordOf(desk, id);
  if (!record.plan.unsettled) return record;
  await withGroupLock(desk.runtime.store, groupKeyOf(record.plan), LOCK_PATIENCE_MS, async (save) => {
    const locked = await recordOf(desk, id);
    if (locked.plan.unsettled) await readBackInterrupted(desk, save, locked);
  });
  return recordOf(desk, id);
}

/** A new plan, under the same guards as any, that puts back what a plan replaced. */
export async function previewUndo(desk: Desk, actor: Actor, id: string): Promise<PlanRecord> {
  const done = await settledRecord(desk, id);
  const { group, status, canUndo } = done.plan;
  if (!canUndo) {
    throw new Failure('refused', 'nothing-to-undo', `Plan ${id} changed no commit: its status is ${status}.`);
  }
  const reading = await readFor(desk, done);
  const resolution = resolveUndo(done, reading);
  return drawUp(desk, actor, reading, {
    ...resolution,
    group,
    kind: 'undo',
    summary: `Put back the commits on ${partitionsWords(resolution.changes, reading)}`,
    request: null,
    reason: null,
    undoes: id,
    words: ['undo', id],
    renamed: null,
  });
}
