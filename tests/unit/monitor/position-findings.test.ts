import { expect, test } from 'vitest';
import { factsOf } from '@/lib/monitor/findings/group-facts';
import { positionRules } from '@/lib/monitor/findings/positions';
import { knowing } from '@/tests/support/snapshots';
import type { Profile } from '@/lib/model/profile';
import { pasted, snapshotOf, type Case } from '../../support/forecast-rows';

function findings(state: Case, profile: Partial<Profile> = {}) {
  const snapshot = snapshotOf(state);
  const knowledge = knowing({ topics: ['orders'], ...profile });
  const facts = factsOf(snapshot.groups.get('etl')!, snapshot, knowledge);
  return positionRules.flatMap((rule) => rule(facts) ?? []);
}

const GAP = { start: 700, end: 1000, commit: 100 };

test.each<[Partial<Profile>, string]>([
  [
    {},
    'Its policy is not declared. Under latest, its next start silently skips up to 300 records still retained there.',
  ],
  [
    { policy: 'earliest' },
    'Its policy is earliest: on its next start it reads up to 300 records retained there, and skips none of them.',
  ],
  [
    { policy: 'none', client: 'librdkafka' },
    'Its policy is none: on its next start it fails there: ERR__AUTO_OFFSET_RESET.',
  ],
  [
    { client: 'streams' },
    'Its policy is not declared. Under earliest, the default of Kafka Streams, its next start reads up to 300 records retained there, and skips none of them.',
  ],
  [{ client: 'flink' }, 'Flink takes its position from its own checkpoints, not from the group.'],
])('a retention gap with %o', (profile, detail) => {
  const message = 'etl has lost up to 600 records to retention on orders-0.';
  expect(findings(GAP, profile)).toMatchObject([
    { kind: 'retention-gap', severity: 'critical', message, detail },
  ]);
});

test('no reset is offered where it would do nothing or do harm', () => {
  expect(findings(GAP)[0]!.action).toMatchObject({ params: { only: 'out-of-range', mode: 'earliest' } });
  expect(findings(GAP, { client: 'flink' })[0]!.action).toBeNull();
  expect(findings({ start: 0, end: 9 }, { commits: 'never' })).toMatchObject([
    { severity: 'info', action: null },
  ]);
});

test('no commit is a warning only where records would be skipped', () => {
  expect(findings({ start: 400, end: 1000 })).toMatchObject([
    { severity: 'warning', message: 'etl has no commit on orders-0, which holds up to 600 records.' },
  ]);
  expect(findings({ start: 400, end: 1000 }, { client: 'franz-go' })).toMatchObject([{ severity: 'info' }]);
  expect(findings({ start: 9000, end: 9000 })).toMatchObject([
    { severity: 'info', message: 'etl has no commit on orders-0, which holds no records.' },
  ]);
});

test('a growing log hides a commit beyond the end, unless the client will notice its epoch', () => {
  const beyond = { start: 0, end: 50, commit: 800 };
  const inOldEpoch = { ...beyond, epoch: 0, epochEnd: 20n, log: { leaderEpoch: 1 } };
  expect(findings(beyond)[0]!.detail).toContain('If the log grows');
  expect(findings(inOldEpoch)[0]!.detail).toMatch(/^Goes back 780 offsets on orders-0[^.]*\.$/);
  expect(findings(inOldEpoch, { client: 'kafkajs' })[0]!.detail).toContain('If the log grows');
});

test('a commit in range whose epoch the log contradicts', () => {
  const valid = { start: 0, end: 50, commit: 30, log: { leaderEpoch: 1 } };
  expect(findings({ ...valid, epoch: 0, epochEnd: 30n })).toEqual([]);
  expect(findings({ ...valid, epoch: 0, epochEnd: 20n })).toMatchObject([
    { kind: 'leader-epoch', severity: 'warning', action: null },
  ]);
  const ahead = { ...valid, epoch: 9, epochEnd: 'undefined-epoch' as const };
  expect(findings(ahead)).toMatchObject([{ severity: 'critical', action: { params: { mode: 'current' } } }]);
  expect(findings(ahead, { client: 'franz-go' })).toEqual([]);
  expect(findings(ahead, { client: 'librdkafka' })).toEqual([]);
});

test.each<Partial<Profile>>([{}, { policy: 'latest' }])(
  'without a log start, %o skips uncounted records',
  (profile) => {
    expect(findings(pasted(50, 800), profile)[0]!.detail).toContain(
      'silently skips all the records still retained there.',
    );
    expect(findings(pasted(50), profile)[0]!.detail).toContain(
      'silently skips all the records still retained there.',
    );
  },
);
