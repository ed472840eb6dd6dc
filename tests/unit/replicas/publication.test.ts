import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyHolds } from '@/lib/monitor/silences/apply';
import { viewGroup } from '@/lib/monitor/views/group-view';
import type { Commit } from '@/lib/model/snapshot';
import { packCommits, unpackCommits } from '@/lib/monitor/replicas/packed-commits';
import { packAssessment, unpackAssessment } from '@/lib/monitor/replicas/publication';
import { fill, Simulation } from '@/tests/support/simulation';

test('any commits come back as they went in', () => {
  const offset = fc.bigInt(0n, 2n ** 63n - 1n);
  const fields = {
    topic: fc.constantFrom('', 'orders', 'payments'),
    partition: fc.nat(),
    offset,
    leaderEpoch: fc.option(fc.nat()),
    metadata: fc.string({ unit: 'binary' }),
  };
  const epochEnd = fc.oneof(offset, fc.constant('undefined-epoch' as const));
  const commit: fc.Arbitrary<Commit> = fc.oneof(fc.record(fields), fc.record({ ...fields, epochEnd }));
  fc.assert(
    fc.property(
      fc.array(commit),
      (commits) => void expect(unpackCommits(packCommits(commits))).toEqual(commits),
    ),
    { seed: 7 },
  );
});

test('a published assessment gives the same groups, findings and time lags', async () => {
  const sim = new Simulation();
  const logs = sim.topic('orders', 3);
  for (const log of logs) fill(log, 600, 10);
  logs[0].start = 700;
  // Enough for several frames.
  for (let n = 0; n < 150; n++)
    sim.group(
      `group-${n}`,
      { orders: [n * 15, 6000 - 9 * n, 6000] },
      { profile: n % 2 ? { policy: 'latest' } : {} },
    );
  await sim.scan();
  const hold = {
    type: 'silenced',
    by: 'ana',
    reason: 'known',
    at: '2026-03-04T09:00:00.000Z',
    until: null,
  } as const;
  const held = { group: 'group-1', kind: 'retention-gap', severity: 'critical', since: null, hold } as const;
  const assessment = applyHolds(await sim.scan(), [held]);

  const loaded = await unpackAssessment(await packAssessment(assessment));
  for (const part of ['snapshot', 'knowledge', 'groups', 'findings', 'readers'] as const)
    expect(loaded[part]).toEqual(assessment[part]);
  const ids = [...assessment.groups.keys()];
  expect(ids.map((id) => viewGroup(loaded, id))).toEqual(ids.map((id) => viewGroup(assessment, id)));
  expect(viewGroup(loaded, 'group-1').findings).toContainEqual(expect.objectContaining({ hold, lost: 685n }));
  expect(loaded.timeLagAt({ topic: 'orders', partition: 0 }, 1500n)!.minMs).toBeGreaterThan(0);
});
