import { formatDuration } from '@/lib/text/time';
import { counted, formatCount, listed } from '@/lib/text/words';
import { evidenceOf, namePartitions, type Finding } from '@/lib/monitor/findings/finding';
import { openGroup, roughly } from '@/lib/monitor/findings/over-time/words';
import type { FindingRule, Subject } from '@/lib/monitor/findings/subject';
import { retained } from '@/lib/model/position';
import { sumKnown } from '@/lib/model/values';
import { storedNumber } from './as-group';
import { tagsOf, type Tag } from './state';
import { waitedMs, waitingOn } from './totals';

function tagsWhere({ group: { projection } }: Subject, test: (tag: Tag) => boolean): Tag[] {
  return projection ? tagsOf(projection).filter(test) : [];
}

function nameTags(tags: readonly Tag[]): string {
  return `${tags.length === 1 ? 'tag' : 'tags'} ${listed(tags.map(({ backlog }) => backlog.tag))}`;
}

function eventsOn(tags: readonly Tag[]): string {
  const waiting = waitingOn(tags);
  if (waiting === null) return 'an unknown number of events';
  const more = tags.some(({ backlog }) => backlog.capped || backlog.waiting === null);
  return `${more ? 'at least ' : ''}${counted(waiting, 'event')}`;
}

type Words = Pick<Finding, 'kind' | 'severity' | 'label' | 'message' | 'detail'>;

function onTags({ group: { id } }: Subject, tags: readonly Tag[], words: Words): Finding {
  return {
    ...words,
    group: id,
    message: `${id} ${words.message}`,
    evidence: evidenceOf([], waitingOn(tags)),
    action: openGroup(id, 'Open projection'),
  };
}

function noOffset(subject: Subject): Finding | null {
  const tags = tagsWhere(subject, ({ stored }) => stored === null);
  if (tags.length === 0) return null;
  return onTags(subject, tags, {
    kind: 'projection-no-offset',
    severity: waitingOn(tags) === 0n ? 'info' : 'warning',
    label: 'No offset',
    message: `has no stored offset for ${nameTags(tags)}, so it will read from the beginning: ${eventsOn(tags)}.`,
    detail: 'If its read model already holds those events, its handler sees them twice.',
  });
}

function behind(subject: Subject): Finding | null {
  const { group, profile, snapshot } = subject;
  const limitMs = Math.max(group.projection?.behindAfterMs ?? 0, profile.maxDowntimeMs ?? 0);
  const ageOf = (tag: Tag): number => waitedMs(tag, snapshot.scannedAt) ?? -1;
  const tags = tagsWhere(subject, (tag) => tag.stored !== null && ageOf(tag) >= limitMs);
  if (tags.length === 0) return null;
  const oldestMs = tags.reduce((most, tag) => Math.max(most, ageOf(tag)), 0);
  return onTags(subject, tags, {
    kind: 'projection-behind',
    severity: 'warning',
    label: `Behind ${roughly(oldestMs)}`,
    message: `has ${eventsOn(tags)} waiting on ${nameTags(tags)}.`,
    detail: `The oldest was written ${formatDuration(oldestMs)} ago, so its read model is that far out of date.`,
  });
}

function beyondJournal(subject: Subject): Finding | null {
  const end = subject.group.projection?.journalEnd ?? null;
  if (end === null) return null;
  const tags = tagsWhere(subject, ({ stored }) => (storedNumber(stored) ?? 0n) > end);
  if (tags.length === 0) return null;
  return onTags(subject, tags, {
    kind: 'projection-beyond-journal',
    severity: 'warning',
    label: 'Beyond the journal',
    message: `has an offset for ${nameTags(tags)} beyond the journal's last ordering, ${formatCount(end)}.`,
    detail: 'If the journal was restored or replaced, new events are skipped until it passes that offset.',
  });
}

function uncounted(subject: Subject): Finding | null {
  const tags = tagsWhere(subject, ({ backlog }) => backlog.problem !== null);
  const problem = tags[0]?.backlog.problem;
  if (!problem) return null;
  return onTags(subject, tags, {
    kind: 'unreadable',
    severity: 'warning',
    label: 'Unknown',
    message: `has an unknown backlog on ${nameTags(tags)}, so its totals are partial.`,
    detail: problem.message,
  });
}

function paused(subject: Subject): Finding | null {
  const keys = subject.group.projection?.paused ?? [];
  if (keys.length === 0) return null;
  const tags = tagsWhere(subject, ({ key }) => keys.includes(key));
  return onTags(subject, tags, {
    kind: 'projection-paused',
    severity: 'info',
    label: 'Paused',
    message: `is marked as paused on ${listed(keys)}${tags.length > 0 ? `, with ${eventsOn(tags)} waiting` : ''}.`,
    detail: 'It reads the mark only when it starts. Resume it through ProjectionManagement.',
  });
}

function noKafkaRows({ group, rows }: Subject): Finding | null {
  const bare = rows.filter(({ fallback, position }) => fallback === 'log-start' && position !== 'unknown');
  const held = sumKnown(bare.map(({ log }) => retained(log)));
  if (held === null) return null;
  return {
    kind: 'projection-no-offset',
    severity: held === 0n ? 'info' : 'warning',
    group: group.id,
    label: 'No offset',
    message: `${group.id} has no stored offset, so it will read ${namePartitions(bare)} from the beginning: up to ${counted(held, 'record')}.`,
    detail: 'With no row at all, the source seeks to the log start whatever auto.offset.reset says.',
    evidence: evidenceOf(bare, held),
    action: openGroup(group.id, 'Open projection'),
  };
}

export const projectionRules: readonly FindingRule[] = [
  noOffset,
  behind,
  beyondJournal,
  uncounted,
  paused,
  noKafkaRows,
];
