import type { Health } from '@/lib/monitor/health';
import type { Assessment, GroupTotals } from '@/lib/monitor/assessment';
import { gauge, labelText, type Gauge, type Labels, type Sample } from './exposition';
import { profileOf } from '@/lib/model/knowledge';

function epochSeconds(instant: string | null | undefined): number | null {
  return instant ? Date.parse(instant) / 1000 : null;
}

function perGroup(
  value: (group: GroupTotals) => Sample[1],
  labels: (group: GroupTotals) => Labels = () => ({}),
): Gauge<Assessment>['samples'] {
  return function* ({ groups }) {
    for (const group of groups.values())
      yield [labelText({ group: group.id, ...labels(group) }), value(group)];
  };
}

/** A partial total is left out, as it would pass for a recovery. */
function total(key: 'lag' | 'lost' | 'uncommitted'): Gauge<Assessment>['samples'] {
  return perGroup((group) => (group.partial ? null : group[key]));
}

export const GROUP_GAUGES: readonly Gauge<Assessment>[] = [
  gauge(
    'offsetscope_group_info',
    'Always 1; the labels are for joins.',
    perGroup(
      () => 1,
      ({ type, state, policy, owner }) => ({
        type: type ?? '',
        state,
        policy: policy ?? '',
        owner: owner ?? '',
      }),
    ),
  ),
  gauge('offsetscope_group_lag_records', 'Unread offsets that are still retained.', total('lag')),
  gauge('offsetscope_group_lost_records', 'Offsets between the commit and the log start.', total('lost')),
  gauge(
    'offsetscope_group_uncommitted_records',
    'Offsets on partitions without a commit.',
    total('uncommitted'),
  ),
  gauge(
    'offsetscope_group_partial',
    '1 when a partition is unknown, so that the totals are left out.',
    perGroup(({ partial }) => Number(partial)),
  ),
  gauge(
    'offsetscope_group_earliest_loss_timestamp_seconds',
    'The earliest that retention can delete an unread record.',
    perGroup(({ clocks }) => (clocks?.loss.status === 'due' ? epochSeconds(clocks.loss.at) : null)),
  ),
  gauge(
    'offsetscope_group_at_risk_records',
    'At most this many unread records can be deleted within the horizon.',
    perGroup(({ clocks }) => (clocks?.loss.status === 'due' ? clocks.loss.atRisk : null)),
  ),
  gauge(
    'offsetscope_group_commit_expiry_timestamp_seconds',
    'No commit of the group expires before this.',
    perGroup(
      ({ clocks }) => (clocks?.expiry.status === 'due' ? epochSeconds(clocks.expiry.at) : null),
      ({ clocks }) => ({ exact: String(clocks?.expiry.status === 'due' && clocks.expiry.exact) }),
    ),
  ),
  gauge('offsetscope_finding', '1 for each finding on the triage page.', ({ findings, knowledge }) =>
    findings.map(({ group, kind, severity, hold }): Sample => {
      const owner = profileOf(knowledge.profiles, group).owner ?? '';
      return [labelText({ group, kind, severity, owner, held: String(!!hold) }), 1];
    }),
  ),
  gauge(
    'offsetscope_finding_lost_records',
    'At most this many records were lost in a finding.',
    ({ findings }) =>
      findings.map(({ group, kind, lost }): Sample => [labelText({ group, kind }), lost ?? null]),
  ),
];

export interface CollectorState extends Health {
  /** The last scan worked, and is recent enough to export. */
  fresh: boolean;
}

function single(
  name: string,
  help: string,
  value: (state: CollectorState) => Sample[1],
): Gauge<CollectorState> {
  return gauge(name, help, (state) => [['', value(state)]]);
}

export const COLLECTOR_GAUGES: readonly Gauge<CollectorState>[] = [
  single('offsetscope_collector_up', "0 while a cluster's other series are left out as stale.", ({ fresh }) =>
    Number(fresh),
  ),
  single(
    'offsetscope_collector_partial',
    '1 when groups may be missing from the scan.',
    ({ fresh, problems }) => (fresh ? Number(problems.length > 0) : null),
  ),
  single(
    'offsetscope_collector_last_scan_timestamp_seconds',
    'When the last good scan began.',
    ({ scannedAt }) => epochSeconds(scannedAt),
  ),
  single('offsetscope_collector_scan_duration_seconds', 'How long the last good scan took.', ({ scanMs }) =>
    scanMs === null ? null : scanMs / 1000,
  ),
];

/** Belongs to kafka-lag-exporter's set. */
export const POLL_TIME = single(
  'kafka_consumergroup_poll_time_ms',
  'How long the scan took.',
  ({ fresh, scanMs }) => (fresh ? scanMs : null),
);
