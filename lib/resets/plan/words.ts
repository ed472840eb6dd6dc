import { shellWord } from '@/lib/text/escapes';
import { counted, formatCount, listed } from '@/lib/text/words';
import type { Change } from './plan';
import type { Reading } from './record';
import type { PlanRequest, Target } from './request';

/** Past this a command no longer pastes well, and the plan's CSV serves better. */
const LONGEST_COMMAND = 8_000;

function targetWords(to: Target): string {
  switch (to.mode) {
    case 'earliest':
    case 'latest':
      return `to ${to.mode}`;
    case 'current':
      return 'to the current commits';
    case 'offset':
      return `to offset ${formatCount(to.offset)}`;
    case 'shift':
      return `by ${to.by < 0n ? '' : '+'}${formatCount(to.by)}`;
    case 'datetime':
      return `to ${to.time}`;
    case 'duration':
      return `to ${to.duration} ago`;
    case 'file':
      return 'to the offsets in a file';
    case 'group':
      return `to the commits of ${to.group}${to.cluster === undefined ? '' : ` on ${to.cluster}`}`;
    case 'history':
      return `to the commits as of ${to.time}`;
  }
}

export function partitionsWords(changes: readonly Change[], { group }: Reading): string {
  const topics = [...new Set(changes.map(({ topic }) => topic))];
  if (group?.projection?.source === 'journal') return listed(topics) || 'no tag';
  return counted(changes.length, 'partition') + (topics.length > 0 ? ` of ${listed(topics)}` : '');
}

export function summaryOf(
  { action, to, overrides }: PlanRequest,
  changes: readonly Change[],
  reading: Reading,
): string {
  const partitions = partitionsWords(changes, reading);
  if (action === 'delete-group') return `Delete the group, with its commits on ${partitions}`;
  if (!to) return `Delete the commits on ${partitions}`;
  if (to.mode === 'group' && to.rename) return `Rename from ${to.group}, with ${partitions}`;
  const edited = overrides.length > 0 ? `, ${formatCount(overrides.length)} edited` : '';
  return `${to.mode === 'shift' ? 'Shift' : 'Reset'} ${partitions} ${targetWords(to)}${edited}`;
}

function targetFlags(to: Target): string[] {
  switch (to.mode) {
    case 'earliest':
    case 'latest':
    case 'current':
      return [`--to-${to.mode}`];
    case 'offset':
      return ['--to-offset', String(to.offset)];
    case 'shift':
      return ['--shift-by', String(to.by)];
    case 'datetime':
    case 'history':
      return [`--to-${to.mode}`, String(to.time)];
    case 'duration':
      return ['--by-duration', to.duration];
    case 'file':
      return ['--from-file', 'offsets.csv'];
    case 'group':
      return [
        to.rename ? '--rename-from' : '--to-group',
        to.group,
        ...(to.cluster === undefined ? [] : ['--source-cluster', to.cluster]),
        ...(to.topicPrefix ? ['--topic-prefix', to.topicPrefix] : []),
      ];
  }
}

export function requestWords(request: PlanRequest): string[] {
  const { group, topics, to, action, overrides } = request;
  const switches = {
    '--all-topics': request.allTopics,
    '--only-uncommitted': request.onlyUncommitted,
    '--only-out-of-range': request.onlyOutOfRange,
    '--create-group': request.createGroup,
  };
  return [
    ...['reset', '--group', group],
    ...topics.flatMap(({ topic, partitions }) => [
      '--topic',
      partitions ? `${topic}:${partitions.join()}` : topic,
    ]),
    ...Object.entries(switches).flatMap(([flag, on]) => (on ? [flag] : [])),
    ...(to ? targetFlags(to) : [`--${action}`]),
    ...overrides.flatMap(({ topic, partition, offset }) => ['--set', `${topic}:${partition}=${offset}`]),
  ];
}

export function commandOf(words: readonly string[]): string | null {
  const command = ['offsetscope', ...words].map(shellWord).join(' ');
  return command.length > LONGEST_COMMAND ? null : command;
}
