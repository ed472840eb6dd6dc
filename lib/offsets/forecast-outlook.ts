import { z } from 'zod';
import { counted, formatCount } from '@/lib/text/words';
import { forecast, forecastSchema } from './forecast';
import type { PartitionRow } from './position';
import { policySchema, type Policy, type Profile } from './profile';
import { offsetSchema } from './values';

/** `by_duration` is there only for a group that declares it. */
export const forecastsSchema = z.object({
  earliest: forecastSchema,
  latest: forecastSchema,
  none: forecastSchema,
  by_duration: forecastSchema.optional(),
});
export type Forecasts = z.output<typeof forecastsSchema>;

/** What the whole group does under one policy, in numbers and in words. */
export const outlookSchema = z.object({
  policy: policySchema,
  key: forecastsSchema.keyof().describe("The key of this policy in each partition's forecast"),
  basis: z.enum(['declared', 'client-default']).nullable().describe('Why this is taken to be the policy'),
  outcome: z.enum(['resumes', 'reads', 'skips', 'fails', 'waits', 'unknown']),
  reads: offsetSchema,
  skips: offsetSchema,
  partial: z.boolean(),
  headline: z.string(),
  explanation: z.string(),
});
export type Outlook = z.output<typeof outlookSchema>;

/** Something that the forecasts alone would leave the reader wrong about. */
export const forecastNoteSchema = z.object({
  kind: z.enum(['policy-has-no-effect', 'checkpoints-decide', 'client', 'crash']),
  message: z.string(),
});
export type ForecastNote = z.output<typeof forecastNoteSchema>;

export function forecastsFor(row: PartitionRow, profile: Profile): Forecasts {
  return {
    earliest: forecast(row, 'earliest', profile),
    latest: forecast(row, 'latest', profile),
    none: forecast(row, 'none', profile),
  };
}

export function outlookFor(rows: readonly PartitionRow[], policy: Policy, profile: Profile): Outlook {
  const forecasts = rows.map((row) => forecast(row, policy, profile));
  const reads = forecasts.reduce((sum, item) => sum + ('reads' in item ? item.reads : 0n), 0n);
  const skips = forecasts.reduce((sum, item) => sum + ('skips' in item ? item.skips : 0n), 0n);
  const fails = forecasts.some(({ action }) => action === 'fail');
  const resets = forecasts.filter(({ action }) => action === 'reset').length;
  const landing = skips > 0n ? `Skips ${formatCount(skips)}` : `Reads ${formatCount(reads)}`;
  return {
    policy,
    key: policy === 'earliest' || policy === 'latest' || policy === 'none' ? policy : 'by_duration',
    basis: policy === profile.policy ? 'declared' : null,
    outcome: fails ? 'fails' : skips > 0n ? 'skips' : 'reads',
    reads,
    skips,
    partial: forecasts.some(({ action }) => action === 'unknown'),
    headline: fails ? 'Fails to start' : landing,
    explanation: `The policy decides on ${counted(resets, 'partition')}.`,
  };
}

/** Every policy's outlook, the declared one first. */
export function outlooksFor(rows: readonly PartitionRow[], profile: Profile): Outlook[] {
  const policies = new Set<Policy>([profile.policy ?? 'earliest', 'earliest', 'latest', 'none']);
  return rows.length === 0 ? [] : [...policies].map((policy) => outlookFor(rows, policy, profile));
}

export function forecastNotes(rows: readonly PartitionRow[]): ForecastNote[] {
  if (rows.length === 0 || rows.some(({ position }) => position !== 'in-range')) return [];
  return [{ kind: 'policy-has-no-effect', message: 'Every commit is valid, so the policy changes nothing.' }];
}
