import { z } from 'zod';
import type { PartitionRow } from './position';
import type { Policy, Profile } from './profile';
import { offsetSchema } from './values';

const landing = { startsAt: offsetSchema, reads: offsetSchema, skips: offsetSchema };

/** What a consumer does with one partition when it next starts. */
export const forecastSchema = z.discriminatedUnion('action', [
  z.object({ action: z.literal('resume'), ...landing }),
  z.object({ action: z.literal('reset'), ...landing }),
  z.object({ action: z.literal('fail'), error: z.string() }),
  z.object({ action: z.literal('wait'), reason: z.string() }),
  z.object({ action: z.literal('unknown'), reason: z.string() }),
]);
export type Forecast = z.output<typeof forecastSchema>;

export function forecast(row: PartitionRow, policy: Policy, profile: Profile): Forecast {
  const { position, commit, log } = row;
  const { logStart, end } = log;
  if (position === 'unknown' || logStart === null || end === null) {
    return { action: 'unknown', reason: row.problem?.message ?? 'The log could not be read.' };
  }
  if (commit && position === 'in-range') {
    return { action: 'resume', startsAt: commit.offset, reads: end - commit.offset, skips: 0n };
  }
  if (commit && position === 'beyond-end' && commit.leaderEpoch !== null) {
    return {
      action: 'unknown',
      reason: 'The commit carries a leader epoch, which decides where it resumes.',
    };
  }
  if (policy === 'none') {
    return { action: 'fail', error: commit ? 'OffsetOutOfRangeException' : 'NoOffsetForPartitionException' };
  }
  if (policy === 'earliest') return { action: 'reset', startsAt: logStart, reads: end - logStart, skips: 0n };
  if (policy !== 'latest') return { action: 'unknown', reason: 'The record times were not looked up.' };
  const startsAt = (profile.isolation === 'read_committed' ? log.lastStable : null) ?? end;
  return { action: 'reset', startsAt, reads: end - startsAt, skips: startsAt - logStart };
}
