'use client';

import { useRouter } from 'next/navigation';
import type { FormEvent, ReactNode } from 'react';
import { AskForm } from '@/components/approvals/ask-form';
import { useCluster } from '@/components/query/cluster';
import { hasStatus } from '@/components/query/query-view';
import { useApiMutation } from '@/components/query/use-api';
import { Button } from '@/components/ui/button';
import { Checkbox, Field, Input, Select } from '@/components/ui/field';
import { PageLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import { Notice } from '@/components/ui/notice';
import { useNow } from '@/components/ui/time';
import { may } from '@/lib/api/permissions';
import { applyPlan } from '@/lib/api/plans';
import type { Plan } from '@/lib/resets/plan/plan';
import { printable } from '@/lib/text/escapes';
import { counted } from '@/lib/text/words';
import { Members } from './members';

const DEADLINES = { '5m': '5 minutes', '15m': '15 minutes', '30m': '30 minutes', '1h': '1 hour' };

export interface Answers {
  reason: string;
  confirm: string;
  deadline: string;
  /** The id of the plan whose size was accepted: another preview has to be accepted anew. */
  acknowledged: string | null;
}
export const NO_ANSWERS: Answers = { reason: '', confirm: '', deadline: '15m', acknowledged: null };

function actionLabel({ kind, canWait, totals, cluster, request, projection }: Plan): string {
  if (canWait) return 'Apply when the group stops';
  if (request?.to?.mode === 'group' && request.to.rename)
    return `Copy, then delete the old group on ${cluster}`;
  if (kind === 'delete-group') return `Delete the group on ${cluster}`;
  if (kind === 'delete-offsets') return `Delete ${counted(totals.partitions, 'commit')} on ${cluster}`;
  return `${kind === 'undo' ? 'Restore' : 'Reset'} ${counted(totals.partitions, projection === 'journal' ? 'tag' : 'partition')} on ${cluster}`;
}

/** An id may hold characters that no keyboard types, so its printed form counts too. */
function isConfirmed(typed: string, group: string): boolean {
  return typed === group || (typed !== '' && typed.trim() === printable(group).trim());
}

function isAnswered(plan: Plan, { confirm, reason, acknowledged }: Answers): boolean {
  return (
    isConfirmed(confirm, plan.group) &&
    (!plan.needsReason || reason.trim() !== '') &&
    (plan.needsAcknowledgement === null || acknowledged === plan.id)
  );
}

function obstacleOf(plan: Plan, now: number): string | null {
  if (Date.parse(plan.expiresAt) <= now) return 'This preview is too old to apply. Preview it again.';
  return plan.blockers.length > 0 && !plan.canWait ? 'A failed check stands in the way.' : null;
}

interface ApplyFormProps {
  plan: Plan;
  answers: Answers;
  onAnswer: (answers: Answers) => void;
  /** Why the plan on screen must not be applied at this moment. */
  hindrance?: string | null;
}

export function ApplyForm({ plan, answers, onAnswer, hindrance }: ApplyFormProps): ReactNode {
  const { name: cluster, href, readOnlyReason, session } = useCluster();
  const router = useRouter();
  const apply = useApiMutation(applyPlan);
  const now = useNow();
  if (readOnlyReason || !may(session, 'operate', cluster, plan.group)) return null;

  const obstacle = hindrance ?? obstacleOf(plan, now);
  const ready = obstacle === null && isAnswered(plan, answers);
  const busy = apply.isPending || apply.isSuccess;
  const answer = (change: Partial<Answers>): void => onAnswer({ ...answers, ...change });
  if (plan.needsApproval && !plan.approval) {
    return (
      <AskForm
        key={plan.id}
        plan={plan}
        reason={answers.reason}
        onReason={(reason) => answer({ reason })}
        obstacle={obstacle}
      />
    );
  }
  if (plan.approval && plan.approval.status !== 'approved') return null;

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!ready || busy) return;
    const body = {
      confirm: plan.group,
      reason: answers.reason.trim() || undefined,
      acknowledge: answers.acknowledged === plan.id,
      whenStopped: plan.canWait,
      deadline: plan.canWait ? answers.deadline : undefined,
    };
    const showOutcome = (): void => router.push(href('/plan', { id: plan.id }));
    // A promise, since the outcome is due even if this form has made way for another preview by then.
    apply.mutateAsync({ cluster, id: plan.id, body }).then(showOutcome, (error: Error) => {
      if (hasStatus(error, 409)) showOutcome();
    });
  }

  return (
    <form aria-label="Apply" className="flex flex-col gap-2.5" onSubmit={submit}>
      {plan.canWait && (
        <div className="flex flex-col gap-2 rounded-lg bg-subtle p-3">
          <h3 className="font-semibold">The plan can wait until the group stops</h3>
          <Members members={plan.members} />
          <p className="text-xs">{plan.whenStoppedRule}</p>
          <Field label="Give up after">
            <Select value={answers.deadline} onChange={({ target }) => answer({ deadline: target.value })}>
              {Object.entries(DEADLINES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        </div>
      )}
      <Field label={plan.needsReason ? 'Reason (required)' : 'Reason'}>
        <Input
          maxLength={2000}
          value={answers.reason}
          onChange={({ target }) => answer({ reason: target.value })}
        />
      </Field>
      {plan.needsAcknowledgement && (
        <Checkbox
          label={`${plan.projection ? 'The projection has stopped' : 'I accept this large change'}. ${plan.needsAcknowledgement}`}
          className="rounded-lg bg-warning-soft p-3"
          checked={answers.acknowledged === plan.id}
          onChange={({ target }) => answer({ acknowledged: target.checked ? plan.id : null })}
        />
      )}
      <Field
        label={
          <>
            Type{' '}
            <b className="whitespace-pre-wrap text-ink">
              <Name>{plan.group}</Name>
            </b>{' '}
            to confirm
          </>
        }
      >
        <Input value={answers.confirm} onChange={({ target }) => answer({ confirm: target.value })} />
      </Field>
      {apply.error && <ApplyError error={apply.error} id={apply.variables.id} />}
      <Button
        type="submit"
        size="lg"
        variant={plan.kind.startsWith('delete-') ? 'danger' : 'primary'}
        busy={busy}
        disabled={!ready}
      >
        {actionLabel(plan)}
      </Button>
      <p role="status" className="text-center text-xs text-muted wrap-anywhere">
        {busy
          ? 'Checking that nothing is committing, then writing…'
          : (obstacle ?? 'The present offsets are kept, so you can undo this.')}
      </p>
    </form>
  );
}

function ApplyError({ error, id }: { error: Error; id: string }): ReactNode {
  return (
    <Notice tone="danger">
      {error.message}{' '}
      <PageLink page="/plan" params={{ id }} className="link">
        See whether anything was written
      </PageLink>
    </Notice>
  );
}
