import { z } from 'zod';
import { silenceSchema } from '@/lib/monitor/silences/silence';
import { durationSchema } from '@/lib/model/values';
import { DAY_MS } from '@/lib/text/time';
import { CLUSTER_PATH, type Endpoint } from './endpoint';

const LONGEST_SILENCE_MS = 30 * DAY_MS;

const findingRef = z.object({ group: z.string(), kind: z.string() });

export const placeSilence = {
  method: 'PUT',
  path: `${CLUSTER_PATH}/findings/hold`,
  summary: 'Acknowledge a finding, or silence it for a time',
  access: 'operate',
  group: 'body.group',
  body: z.strictObject({
    ...findingRef.shape,
    reason: z.string().trim().min(1, 'Say why, for whoever is on call next').max(1_000),
    silenceFor: durationSchema
      .refine((ms) => ms > 0 && ms <= LONGEST_SILENCE_MS, 'A silence lasts up to 30 days')
      .optional()
      .describe('Such as 4h. Without it, the finding is acknowledged'),
  }),
  response: z.object({ hold: silenceSchema }),
} as const satisfies Endpoint;

export const liftSilence = {
  method: 'DELETE',
  path: `${CLUSTER_PATH}/findings/hold`,
  summary: 'End an acknowledgement or a silence',
  access: 'operate',
  group: 'query.group',
  query: findingRef,
  response: z.object({ hold: z.null() }),
} as const satisfies Endpoint;
