import { formatUtc } from '@/lib/text/time';
import type { Approval } from './view';

/** A plan, a view of one, or a row of the list of requests. */
interface Approvable {
  status: string;
  approval: Approval | null;
}

/** Nothing has been written or armed, so it can still be applied. */
export function isUnwritten<Subject extends { status: string }>(
  subject: Subject,
): subject is Subject & { status: 'preview' | 'refused' } {
  return subject.status === 'preview' || subject.status === 'refused';
}

/** Somebody has yet to decide on it, or to apply it. */
export function isOpen(subject: Approvable): boolean {
  const status = subject.approval?.status;
  return isUnwritten(subject) && (status === 'requested' || status === 'approved');
}

/** Expiry is worked out on reading, so that no process has to be running when the time comes. */
export function asOf<Subject extends Approvable>(subject: Subject, now: number): Subject {
  const { approval } = subject;
  if (!approval || !isOpen(subject) || Date.parse(approval.expiresAt) > now) return subject;
  return { ...subject, approval: { ...approval, status: 'expired' } };
}

/** Where an approval stands, in a sentence. */
export function approvalText(approval: Approval): string {
  const { status, askedBy, approvedBy, closedBy, comment, expiresAt } = approval;
  switch (status) {
    case 'requested':
      return `${askedBy} has asked for approval, and nobody has decided yet.`;
    case 'approved':
      return `${approvedBy} has approved it${comment ? `: ${comment}` : '.'}`;
    case 'rejected':
      return `${closedBy} has rejected it: ${comment}`;
    case 'withdrawn':
      return `${closedBy} has withdrawn the request.`;
    case 'expired':
      return `The ${approvedBy === null ? 'request' : `approval by ${approvedBy}`} ran out at ${formatUtc(expiresAt)}.`;
  }
}
