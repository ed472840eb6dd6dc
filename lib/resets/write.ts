import { Failure, messageOf } from '@/lib/errors';
import { warning, withChecks } from './plan/checks';
import type { Check, Plan } from './plan/plan';
import { asIntent, settle, withAnswers, type Answers } from './plan/read-back';
import type { PlanRecord, Reading } from './plan/record';
import { lookAgain, scheduleSecondLook } from './plan/second-look';
import { requireLive } from '@/lib/runtime/cluster';
import { choresOf } from './tables/plans';
import { clusterKeyOf, groupKeyOf } from './tables/keys';
import { isoTime } from '@/lib/text/time';
import { readFor, recordOf, type Desk } from './desk';
import type { Save } from './lock';
import { swap } from './projections';
import { send } from './send';

// Everything in this file runs under the group's lock.

/** Ends an attempt with nothing written. The previewed offsets stay, so it can be tried again. */
export async function refuse(save: Save, record: PlanRecord, checks: Check[]): Promise<Plan> {
  const plan = withChecks({ ...record.plan, status: 'refused', finishedAt: isoTime(Date.now()) }, checks);
  await save({ ...record, plan });
  return plan;
}

/** The plan that was read back, and the one that it undid. */
async function concluded(
  desk: Desk,
  record: PlanRecord,
  answers: Answers,
  reading: Reading,
): Promise<[PlanRecord, ...PlanRecord[]]> {
  const [unread] = reading.group?.unreadCommits ?? [];
  if (unread) throw new Failure('unreachable', 'commit-unreadable', unread.problem.message);
  const { quietPeriod, secondLook = quietPeriod } = requireLive(desk.cluster).config.guards;
  const settled = { ...settle(record.plan, answers, reading), finishedAt: isoTime(reading.at) };
  const plan = scheduleSecondLook(settled, reading.at + secondLook);
  if (plan.undoes === null || plan.status !== 'applied') return [{ ...record, plan }];
  const undone = await recordOf(desk, plan.undoes);
  return [
    { ...record, plan },
    { ...undone, plan: { ...undone.plan, undoneBy: plan.id } },
  ];
}

/** For a write whose process was killed, or lost the cluster, before it had read back. */
export async function readBackInterrupted(desk: Desk, save: Save, record: PlanRecord): Promise<void> {
  await save(...(await concluded(desk, record, new Map(), await readFor(desk, record))));
}

export async function takeSecondLook(desk: Desk, save: Save, record: PlanRecord): Promise<void> {
  await save({ ...record, plan: lookAgain(record.plan, await readFor(desk, record)) });
}

/** What became of earlier plans has to be read before a new write hides it. */
async function closeEarlier(desk: Desk, save: Save, plan: Plan, reading: Reading): Promise<void> {
  const groupKey = groupKeyOf(plan);
  for (const { id, chore, ...other } of await choresOf(desk.runtime.store, clusterKeyOf(plan))) {
    if (other.groupKey !== groupKey || id === plan.id || chore === 'fire') continue;
    const record = await recordOf(desk, id);
    const [earlier, ...undone] =
      chore === 'read-back' ? await concluded(desk, record, new Map(), reading) : [record];
    const looked = earlier.plan.secondLook ? lookAgain(earlier.plan, reading) : earlier.plan;
    await save({ ...earlier, plan: looked }, ...undone);
  }
}

/** Records the intent, writes, reads back and records the result. The guards have passed on `reading`. */
export async function write(desk: Desk, save: Save, reviewed: PlanRecord, reading: Reading): Promise<Plan> {
  const { client, collector } = requireLive(desk.cluster);
  await closeEarlier(desk, save, reviewed.plan, reading);
  const intent = { ...reviewed, plan: asIntent(reviewed.plan) };
  await save(intent);

  const projection = reading.group?.projection;
  const answers = await (projection
    ? swap(desk.cluster, projection, intent.plan)
    : send(client, intent.plan));
  let records: [PlanRecord, ...PlanRecord[]];
  try {
    records = await concluded(desk, intent, answers, await readFor(desk, intent));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const check = warning(
      'outcome-unknown',
      'The write could not be read back',
      `${error.message} The audit says what arrived once Kafka answers.`,
    );
    records = [
      { ...intent, plan: withChecks(withAnswers(intent.plan, answers), [...intent.plan.checks, check]) },
    ];
  }
  const [{ plan }] = records;
  try {
    await save(...records);
    return plan;
  } catch (error) {
    const detail = `The audit has the intent, and will read Kafka again. ${messageOf(error)}`;
    return withChecks(plan, [
      ...plan.checks,
      warning('result-not-recorded', 'The result could not be recorded', detail),
    ]);
  } finally {
    // Not awaited: a full scan may take longer than the answer should.
    void collector.refresh();
  }
}
