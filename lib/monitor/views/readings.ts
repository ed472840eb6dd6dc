import { z } from 'zod';
import { PROFILE_FIELDS } from '@/lib/model/profile-fields';
import { instantSchema, problemSchema } from '@/lib/model/values';
import { checkSchema } from './check';

export const descriptionHeadSchema = z.object({
  scannedAt: instantSchema,
  problems: z.array(problemSchema).readonly(),
  groupCount: z.int(),
});
export type DescriptionHead = z.output<typeof descriptionHeadSchema>;

const { policy, client, isolation, pattern, topics } = PROFILE_FIELDS;

export const checkQuerySchema = z.object({
  group: z.string(),
  topic: topics.optional(),
  pattern: pattern.optional(),
  policy: policy.optional(),
  client: client.optional(),
  isolation: isolation.optional(),
});
export type CheckQuery = z.output<typeof checkQuerySchema>;

export const checkAnswerSchema = z.object({ scannedAt: instantSchema, ...checkSchema.shape });
export type CheckAnswer = z.output<typeof checkAnswerSchema>;
