import { describe, expect, test } from 'vitest';
import { crashForecast } from '@/lib/model/crash';
import { forecastNotes } from '@/lib/model/forecast-notes';
import { outlookFor, outlooksFor } from '@/lib/model/forecast-outlook';
import type { Policy, Profile } from '@/lib/model/profile';
import { aProfile, NO_LEADER, pasted, rowsOf, type Case } from '../../support/forecast-rows';

const VALID = { start: 0, end: 100, commit: 40 };
const UNCOMMITTED = { start: 400, end: 1000 };
const HOUR = 'by_duration:PT1H';

function card(cases: Case[], policy: Policy, profile?: Partial<Profile>): string[] {
  const { outcome, headline, explanation } = outlookFor(rowsOf(...cases), policy, aProfile(profile));
  return [outcome, headline, explanation];
}

test('the three cards of a group with a gap, a valid commit and an uncommitted partition', () => {
  const rows = rowsOf(
    { commit: 412_000, start: 424_400, end: 458_400 },
    { commit: 398_000, start: 404_000, end: 436_000 },
    { commit: 405_500, start: 401_000, end: 436_000 },
    { start: 0, end: 4200 },
  );
  expect(outlooksFor(rows, aProfile({ policy: 'latest' }))).toMatchObject([
    {
      ...{ policy: 'latest', basis: 'declared', reads: 30_500n, skips: 70_200n, partial: false },
      headline: 'Skips 70,200',
      explanation: 'Jumps to the end of 3 partitions, with no error. Resumes the other and reads 30,500.',
    },
    {
      ...{ policy: 'earliest', basis: null, headline: 'Reads 100,700' },
      explanation: 'Starts 3 partitions at their oldest record and resumes the other. Skips nothing more.',
    },
    {
      ...{ policy: 'none', basis: null, headline: 'Fails to start' },
      explanation:
        'NoOffsetForPartitionException on orders-3; OffsetOutOfRangeException on orders-0 and orders-1.',
    },
  ]);
});

describe('sentences', () => {
  test('valid commits', () => {
    expect(card([VALID, VALID], 'none')).toEqual([
      'resumes',
      'Reads 120',
      'Resumes every partition at its commit.',
    ]);
    expect(card([{ ...VALID, commit: 100 }], 'latest')).toEqual([
      'resumes',
      'Resumes',
      'Resumes orders-0 at its commit.',
    ]);
  });

  test('an empty partition', () => {
    expect(card([{ start: 9000, end: 9000 }], 'latest')).toEqual([
      'reads',
      'Nothing to read',
      'Jumps to the end of orders-0. Skips nothing.',
    ]);
  });

  test('an unknown partition makes the numbers partial, and nothing is promised for it', () => {
    expect(card([UNCOMMITTED, VALID, NO_LEADER], 'earliest')).toEqual([
      'reads',
      'Reads 660 (partial)',
      'Starts orders-0 at its oldest record and resumes orders-1. Leaves out orders-2, which is unknown. It has no leader.',
    ]);
    expect(card([NO_LEADER], 'latest')).toEqual(['unknown', 'Unknown', 'It has no leader.']);
  });

  test('without a log start, no count is invented', () => {
    expect(card([pasted(50)], 'latest')).toEqual([
      'skips',
      'Skips what is retained',
      'Jumps to the end of orders-0, with no error. It skips all that is retained on orders-0; the count needs the log start.',
    ]);
    expect(card([pasted(50)], 'earliest').slice(0, 2)).toEqual(['reads', 'Reads what is retained']);
    expect(outlookFor(rowsOf(pasted(50)), 'latest', aProfile()).partial).toBe(true);
  });

  test('an open transaction', () => {
    expect(
      card([{ ...UNCOMMITTED, log: { lastStable: 900n } }], 'latest', { isolation: 'read_committed' }),
    ).toEqual([
      'skips',
      'Skips 500',
      'Jumps to the last stable offset of orders-0, with no error. Reads 100.',
    ]);
  });

  test('by_duration', () => {
    const recentFrom = (offset: bigint | null) => ({ firstWithin: new Map([[3_600_000, offset]]) });
    expect(card([{ ...UNCOMMITTED, log: recentFrom(950n) }], HOUR)).toEqual([
      'skips',
      'Skips 550',
      'Starts orders-0 after its records that are older than 1 h, with no error. Reads 50.',
    ]);
    expect(card([{ start: 0, end: 0, log: recentFrom(null) }], HOUR)).toEqual([
      'waits',
      'Waits on 1 partition',
      'Waits on orders-0. No record is recent enough, so the consumer waits until one arrives.',
    ]);
  });

  test('a truncated log', () => {
    expect(card([{ ...VALID, epoch: 0, epochEnd: 30n, log: { leaderEpoch: 1 } }], 'latest')).toEqual([
      'resumes',
      'Reads 70',
      expect.stringMatching(
        /^Goes back 10 offsets on orders-0, to where the leader epoch of the commit ended/,
      ),
    ]);
  });

  test('what cannot be forecast', () => {
    expect(card([VALID], 'none', { client: 'kafkajs' })).toEqual([
      'unknown',
      'Not in kafkajs',
      'kafkajs has no policy like none.',
    ]);
    expect(card([VALID], 'latest', { client: 'flink' }).slice(0, 2)).toEqual([
      'unknown',
      'Checkpoints decide',
    ]);
  });

  test('stay short for thousands of partitions', () => {
    expect(card(Array(5000).fill(UNCOMMITTED), 'none')[2]).toBe(
      'NoOffsetForPartitionException on orders-0, orders-1, orders-2 and 4,997 more.',
    );
  });
});

test.each<[Partial<Profile>, string[]]>([
  [{}, ['earliest', 'latest', 'none']],
  [{ client: 'java' }, ['latest client-default', 'earliest', 'none']],
  [{ client: 'streams' }, ['earliest client-default', 'latest', 'none']],
  [{ client: 'connect' }, ['earliest client-default', 'latest', 'none']],
  [{ client: 'streams', policy: 'none' }, ['none declared', 'earliest', 'latest']],
  [{ client: 'flink' }, ['earliest', 'latest', 'none']],
  [{ policy: HOUR }, [`${HOUR} declared`, 'earliest', 'latest', 'none']],
])('for %o, a policy is marked only with its basis', (profile, expected) => {
  const outlooks = outlooksFor(rowsOf(VALID), aProfile(profile));
  expect(outlooks.map(({ policy, basis }) => [policy, basis].join(' ').trim())).toEqual(expected);
});

test("a policy is spelled in the client's own words", () => {
  const setting = (policy: Policy, client: Profile['client']) =>
    outlookFor([], policy, aProfile({ client })).setting;
  expect(setting('none', 'librdkafka')).toBe('auto.offset.reset=error');
  expect(setting('earliest', 'kafkajs')).toBe('fromBeginning: true');
  expect(setting(HOUR, null)).toBe('auto.offset.reset=by_duration:PT1H');
  expect(setting(HOUR, 'sarama')).toBeNull();
});

describe('notes', () => {
  const notes = (cases: Case[], profile?: Partial<Profile>) =>
    forecastNotes(rowsOf(...cases), aProfile(profile));
  const kinds = (cases: Case[], profile?: Partial<Profile>) => notes(cases, profile).map(({ kind }) => kind);

  test('say that the policy does nothing only when every commit is valid', () => {
    expect(kinds([VALID, VALID])).toEqual(['policy-has-no-effect']);
    for (const other of [UNCOMMITTED, NO_LEADER, { ...VALID, epoch: 0, epochEnd: 30n }]) {
      expect(kinds([VALID, other])).not.toContain('policy-has-no-effect');
    }
  });

  test('say which client is assumed', () => {
    expect(notes([UNCOMMITTED])).toEqual([
      { kind: 'client', message: expect.stringContaining('Java consumer') },
    ]);
  });

  test('speak of auto-commit only where it may be on', () => {
    expect(kinds([UNCOMMITTED], { client: 'java' })).toEqual(['client']);
    expect(kinds([UNCOMMITTED], { client: 'java', commits: 'after-processing' })).toEqual(['crash']);
  });

  test('offer no replay where checkpoints decide', () => {
    expect(notes([VALID], { client: 'flink' })).toEqual([
      { kind: 'checkpoints-decide', message: expect.stringContaining('may change nothing') },
    ]);
    expect(kinds([VALID], { client: 'spark' })).toEqual(['checkpoints-decide']);
  });

  test('point out a policy that the client lacks', () => {
    expect(notes([VALID], { client: 'librdkafka', policy: HOUR })[1]!.message).toContain(
      'librdkafka has no such policy',
    );
  });

  test('tell of a crash only when the way of committing is declared', () => {
    expect(kinds([VALID], { client: 'java' })).not.toContain('crash');
    expect(kinds([VALID], { commits: 'auto' })).toContain('crash');
  });
});

test.each<[Partial<Profile>, string, string]>([
  [{ commits: 'never', policy: 'earliest' }, 'starts-by-policy', 'reads everything again'],
  [{ commits: 'never', client: 'java' }, 'starts-by-policy', 'skips what arrived while it was down'],
  [{ commits: 'never' }, 'starts-by-policy', 'by its policy each time. '],
  [{ commits: 'auto', client: 'librdkafka' }, 'may-lose', 'enable.auto.offset.store'],
  [{ commits: 'after-processing' }, 'may-repeat', 'loses nothing'],
  [{ commits: 'transactional' }, 'neither', 'outside the transaction'],
])('a crash of %o: %s', (profile, outcome, words) => {
  expect(crashForecast(aProfile(profile))).toEqual({ outcome, message: expect.stringContaining(words) });
});
