import { z } from 'zod';
import { durationSchema } from '@/lib/offsets/values';

/** A cluster's `guards:` section. */
export const guardsSchema = z.strictObject({
  /** How long commits must stand still before a write. Java's auto-commit comes every 5 s. */
  quietPeriod: durationSchema.prefault('6s'),
});
export type GuardSettings = z.output<typeof guardsSchema>;
