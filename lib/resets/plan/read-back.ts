import { partitionName } from '@/lib/model/snapshot';
import { aboutIn, failed, offsetText, warning, withChecks } from './checks';
import type { Change, Check, Plan } from './plan';
import type { Reading } from './record';

/** A broker's word on one partition: null for success, or why not. A partition without one got no answer. */
export type Answers = ReadonlyMap<string, { message: string } | null>;

const VERDICTS = ['rejected', 'not-written', 'outcome-unknown', 'overwritten'];

export function isEffective({ from, to, fromMetadata, toMetadata }: Change): boolean {
  return from !== to || fromMetadata !== toMetadata;
}

/** What the audit says from the moment before the write until it has been read back. */
export function asIntent(plan: Plan): Plan {
  const changes = plan.changes.map((change): Change => ({ ...change, result: 'unknown' }));
  return {
    ...plan,
    changes,
    status: 'partial',
    unsettled: true,
    canWait: false,
    finishedAt: null,
    secondLook: null,
  };
}

function withAnswer(change: Change, rejection: ReturnType<Answers['get']>): Change {
  return rejection ? { ...change, result: 'not-written', error: rejection.message } : change;
}

/** Keeps the refusals, which stay true whenever the rest is read back. */
export function withAnswers(plan: Plan, answers: Answers): Plan {
  const changes = plan.changes.map((change) => withAnswer(change, answers.get(partitionName(change))));
  return { ...plan, changes };
}

function keeperOf({ group }: Reading): string {
  return group?.projection ? 'The database' : 'Kafka';
}

function settleChange(change: Change, acknowledged: boolean, reading: Reading): Change {
  const { commitOf, group } = reading;
  const commit = commitOf(change);
  const readBack = commit?.offset ?? null;
  const settled = (result: Change['result'], error: string | null = null): Change => ({
    ...change,
    readBack,
    result,
    error,
  });
  if (change.result === 'not-written' && change.error !== null) return settled('not-written', change.error);
  if (readBack === change.to && (commit?.metadata ?? '') === change.toMetadata) return settled('written');
  if (acknowledged) {
    // A member can only have joined after the write, so it started from there.
    const readOn = !!group?.members.length && readBack !== null && readBack >= (change.to ?? 0n);
    return settled('written', readOn ? null : `Written, but the commit is now ${offsetText(readBack)}.`);
  }
  if (readBack === change.from) return settled('not-written');
  return settled(
    'unknown',
    `${keeperOf(reading)} holds ${offsetText(readBack)}, which is neither the old offset nor the new.`,
  );
}

function verdicts(changes: readonly Change[], nothingWritten: boolean, reading: Reading): Check[] {
  const [about, keeper] = [aboutIn(reading), keeperOf(reading)];
  const check = nothingWritten ? failed : warning;
  const where = (result: Change['result'], hasError: boolean): Change[] =>
    changes.filter((change) => change.result === result && (change.error !== null) === hasError);
  return [
    ...about(where('not-written', true), (names, { error }) =>
      check('rejected', `${keeper} refused the write`, `On ${names}. ${error}`),
    ),
    ...about(where('not-written', false), (names) =>
      check('not-written', 'The write was interrupted', `${keeper} still holds what it held on ${names}.`),
    ),
    ...about(where('unknown', true), (names, { error }) =>
      warning('outcome-unknown', 'Whether the write arrived cannot be told', `On ${names}. ${error}`),
    ),
    ...about(where('written', true), (names, { error }) =>
      warning('overwritten', 'Something committed over the write', `On ${names}. ${error}`),
    ),
  ];
}

/** Decides what became of a write from what Kafka holds now. No answer is ever taken for a success. */
export function settle(plan: Plan, answers: Answers, reading: Reading): Plan {
  const changes = plan.changes.map((change) => {
    const answer = answers.get(partitionName(change));
    return settleChange(withAnswer(change, answer), answer === null, reading);
  });
  const groupRemains = plan.kind === 'delete-group' && !!reading.group && changes.length === 0;
  const complete =
    !groupRemains && changes.every(({ result, error }) => result === 'written' && error === null);
  const touched = changes.some(
    (change) => change.result !== 'not-written' && (isEffective(change) || change.error !== null),
  );
  const status = complete ? 'applied' : touched ? 'partial' : 'refused';
  const checks = [
    ...plan.checks.filter(({ code }) => !VERDICTS.includes(code)),
    ...verdicts(changes, status === 'refused', reading),
    ...(groupRemains ? [failed('not-written', 'The group was not deleted', 'Kafka still has it.')] : []),
  ];
  return withChecks(
    { ...plan, changes, status, unsettled: false, canUndo: status !== 'refused' && changes.length > 0 },
    checks,
  );
}
