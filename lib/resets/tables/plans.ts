import type { Expression, ExpressionBuilder, Kysely, SqlBool } from 'kysely';
import { z } from 'zod';
import type { Plan } from '../plan/plan';
import { planRecordSchema, type PlanRecord } from '../plan/record';
import { toJson } from '@/lib/text/escapes';
import { isoTime } from '@/lib/text/time';
import { saveApproval, type ApprovalTables } from './approvals';
import { saveAttempt } from './audit';
import { clusterKeyOf, groupKeyOf } from './keys';
import type { Store } from '@/lib/store/store';

/** What is still to be done for a plan when nobody asks. */
export type Chore = 'fire' | 'read-back' | 'second-look';

type Tables = ApprovalTables & {
  plans: {
    id: string;
    cluster_key: string;
    group_key: string;
    status: string;
    chore: Chore | null;
    chore_at: string | null;
    expires_at: string;
    partitions: number;
    document: string;
  };
};

/** Every edit in the browser makes a preview, so only the newest are kept. */
const MOST_PREVIEWS = 1_000;
const MOST_PREVIEWED_PARTITIONS = 500_000;

const tables = (store: Store): Kysely<Tables> => store.withTables<Tables>();

function choreOf({ status, unsettled, secondLook, deadline }: Plan): [Chore | null, string | null] {
  if (status === 'waiting') return ['fire', deadline];
  if (unsettled) return ['read-back', null];
  return secondLook?.status === 'due' ? ['second-look', secondLook.at] : [null, null];
}

/** Call this in a transaction, so that a plan and its audit entry always agree. */
export async function savePlan(store: Store, record: PlanRecord): Promise<void> {
  const { plan } = record;
  const [chore, choreAt] = choreOf(plan);
  const row = { status: plan.status, chore, chore_at: choreAt, document: toJson(record) };
  await tables(store)
    .insertInto('plans')
    .values({
      ...row,
      id: plan.id,
      cluster_key: clusterKeyOf(plan),
      group_key: groupKeyOf(plan),
      expires_at: plan.expiresAt,
      partitions: plan.changes.length + record.baseline.commits.length,
    })
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet(({ ref }) => ({ ...row, document: ref('excluded.document') })),
    )
    .execute();
  await saveAttempt(store, record);
  await saveApproval(store, record);
}

/** One request loads its plan several times, and parsing a large one costs far more than reading it. */
let lastParsed: WeakRef<{ document: string; record: PlanRecord }> | undefined;

/** zod generates code for it, which reads thousands of changes several times as fast. */
let compiledSchema: typeof planRecordSchema | undefined;

function parseRecord(document: string): PlanRecord {
  const last = lastParsed?.deref();
  if (last?.document === document) return last.record;
  const record = (compiledSchema ??= z.compile(planRecordSchema)).parse(JSON.parse(document));
  lastParsed = new WeakRef({ document, record });
  return record;
}

export async function loadPlan(store: Store, id: string): Promise<PlanRecord | null> {
  const row = await tables(store)
    .selectFrom('plans')
    .select('document')
    .where('id', '=', id)
    .executeTakeFirst();
  return row ? parseRecord(row.document) : null;
}

export interface DueChore {
  id: string;
  groupKey: string;
  chore: Chore;
  /** The deadline of a waiting plan, or the time of a second look. */
  at: string | null;
}

export async function choresOf(store: Store, clusterKey: string): Promise<DueChore[]> {
  return tables(store)
    .selectFrom('plans')
    .select(['id', 'group_key as groupKey', 'chore', 'chore_at as at'])
    .where('cluster_key', '=', clusterKey)
    .where('chore', 'in', ['fire', 'read-back', 'second-look'])
    .$narrowType<{ chore: Chore }>()
    .execute();
}

/** A preview that somebody asked to have approved is part of the audit, and stays. */
function isMerePreview({
  eb,
  and,
  not,
  exists,
  selectFrom,
}: ExpressionBuilder<Tables, 'plans'>): Expression<SqlBool> {
  const approval = selectFrom('plan_approvals').select('plan_id').whereRef('plan_id', '=', 'plans.id');
  return and([eb('status', '=', 'preview'), not(exists(approval))]);
}

export async function prunePreviews(store: Store, now: number): Promise<void> {
  const previews = await tables(store)
    .selectFrom('plans')
    .select(['expires_at', 'partitions'])
    .where(isMerePreview)
    .orderBy('expires_at', 'desc')
    .limit(MOST_PREVIEWS + 1)
    .execute();
  let partitions = 0;
  const firstTooMany = previews.find(
    (row, index) => (partitions += row.partitions) > MOST_PREVIEWED_PARTITIONS || index === MOST_PREVIEWS,
  );
  const cutOff = isoTime(Math.max(now, firstTooMany ? Date.parse(firstTooMany.expires_at) : now));
  await tables(store).deleteFrom('plans').where(isMerePreview).where('expires_at', '<=', cutOff).execute();
}
