import { formatDuration, formatUtc, isoTime, roughly } from '@/lib/text/time';
import { counted, formatCount } from '@/lib/text/words';
import { traitsOf } from '@/lib/model/clients';
import { expiringRows } from '@/lib/monitor/clocks/expiry';
import type { TimedFacts } from '@/lib/monitor/clocks/group-clocks';
import { recordsAtRisk, soonest, type Threat } from '@/lib/monitor/clocks/loss';
import { expiryHorizon, longestScanGap } from '@/lib/monitor/clocks/thresholds';
import { evidenceOf, type Finding } from '../finding';
import { describeAfterExpiry, describeRates, formatTimeLag, openGroup } from './words';

/** An open finding clears only this much further out than it opened, so that it does not flap. */
const CLEARS_AT = 1.2;
/** The share of a warning's horizon that is critical. */
const CRITICAL_SHARE = 1 / 6;

/** A batch job is due back before the loss, if it keeps to its declared downtime. */
function backInTime({ profile: { maxDowntimeMs } }: TimedFacts, { unread, inMs }: Threat): boolean {
  const leftMs = (maxDowntimeMs ?? -1) - (unread.age?.minMs ?? 0);
  return leftMs >= 0 && inMs > leftMs;
}

function describePace({ clocks: { catchUp }, idleSince }: TimedFacts): string {
  if (idleSince !== null && !catchUp.readPerSecond) return ' It has no members.';
  const rates = describeRates(catchUp);
  if (rates === null || catchUp.status === 'unknown' || catchUp.status === 'caught-up') return '';
  return catchUp.ms === null
    ? ` ${rates}, so it will not catch up.`
    : ` ${rates}, so it catches up in ${formatDuration(catchUp.ms)}.`;
}

export function lossNear(timed: TimedFacts): Finding | null {
  const { group, state, now, clocks } = timed;
  const reach = state.open.includes('loss-near') ? CLEARS_AT : 1;
  const near = timed.threats.filter((threat) => threat.distance <= reach && !backInTime(timed, threat));
  const first = soonest(near);
  if (!first) return null;
  const { unread, cause, limit, inMs, horizonMs } = first;
  const { topic, lag } = unread.row;
  const atRisk = recordsAtRisk(timed.threats, topic);
  const behind =
    cause === 'retention.ms' && unread.age
      ? `${formatTimeLag(unread.age)} behind on ${topic}, which keeps ${formatDuration(limit)}`
      : `${counted(lag ?? 0n, 'record')} behind on ${topic}, which keeps ${formatCount(limit)} bytes a partition`;
  const when = inMs <= 0 ? 'at any moment' : `from ${formatUtc(now + inMs)}`;
  const risk = atRisk ? `, up to ${formatCount(atRisk)} of them within ${formatDuration(horizonMs)}` : '';
  const criticalMs = horizonMs * CRITICAL_SHARE * (state.open.includes('critical loss-near') ? CLEARS_AT : 1);
  const rows = [...new Set([first, ...near].map((threat) => threat.unread.row))];
  return {
    kind: 'loss-near',
    severity: inMs <= criticalMs ? 'critical' : clocks.catchUp.status === 'catching-up' ? 'info' : 'warning',
    group: group.id,
    label: inMs <= 0 ? 'Loss at any time' : `Loss in ${roughly(inMs)}`,
    message: `${group.id} is ${behind}.`,
    detail: `Retention can delete unread records ${when}${risk}.${describePace(timed)}`,
    dueAt: isoTime(now + inMs),
    evidence: evidenceOf(rows, atRisk),
    action: openGroup(group.id),
  };
}

export function commitsExpiring(timed: TimedFacts): Finding | null {
  const { group, profile, snapshot, thresholds, now, idleSince, lag } = timed;
  const [{ expiry }, retentionMs] = [timed.clocks, snapshot.settings.offsetsRetentionMs];
  if (expiry.status !== 'due' || idleSince === null || retentionMs === null) return null;
  if (traitsOf(profile).checkpointsDecide) return null;
  const [due, by] = [Date.parse(expiry.at ?? expiry.by), Date.parse(expiry.by)];
  const horizonMs = expiryHorizon(retentionMs, thresholds);
  if (due - now > horizonMs) return null;
  const backBy = idleSince + (profile.maxDowntimeMs ?? -Infinity);
  if (now <= backBy && backBy < due) return null;
  // Between two commits of the same offset we see nothing, so a wide bound on a quiet group means little.
  const tight = expiry.at !== null && by - due <= longestScanGap(thresholds);
  if (!tight && lag === 0n && by - now > horizonMs) return null;

  const matters = lag > 0n || profile.policy !== null || profile.owner !== null;
  const skipsSoon = Boolean(expiry.skipsUnread) && due - now <= horizonMs * CRITICAL_SHARE;
  const verb = expiry.exact ? 'expire at' : expiry.at === null ? 'expire no later than' : 'can expire from';
  const basis = expiry.exact ? '' : ' This time is estimated from offsetscope’s scans.';
  return {
    kind: 'commits-expiring',
    severity: !matters ? 'info' : skipsSoon ? 'critical' : 'warning',
    group: group.id,
    label: due <= now ? 'Expires at any time' : `Expires in ${roughly(due - now)}`,
    message: `${group.id} has been stopped for ${expiry.exact ? '' : 'at least '}${formatDuration(now - idleSince)}; its commits ${verb} ${formatUtc(due)}.`,
    detail: describeAfterExpiry(expiry) + basis,
    dueAt: isoTime(due),
    evidence: evidenceOf(expiringRows(timed), expiry.skipsUnread),
    action: openGroup(group.id, 'See the options'),
  };
}
