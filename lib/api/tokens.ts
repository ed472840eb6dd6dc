import { z } from 'zod';
import { durationSchema, instantSchema } from '@/lib/model/values';
import { DAY_MS } from '@/lib/text/time';
import type { Endpoint } from './endpoint';
import { grantSchema, personSchema, tokenGrantsSchema, tokenNameSchema } from '@/lib/permissions';

const LONGEST_LIFE_MS = 3650 * DAY_MS;

const tokenSchema = z.object({
  name: z.string(),
  source: z.enum(['configuration', 'api']),
  grants: z.array(grantSchema),
  owner: z.string().nullable().describe('The person who holds it'),
  identities: z
    .array(z.string())
    .describe('Whom it counts as in approvals: its owner and its maker. Empty if it takes no part in them'),
  createdBy: z.string().nullable().describe('Null for a configured token'),
  createdAt: instantSchema.nullable(),
  expiresAt: instantSchema.nullable(),
  lastUsedAt: instantSchema.nullable().describe('To within a minute. Not kept for configured tokens'),
});
export type TokenInfo = z.output<typeof tokenSchema>;

export const listTokens = {
  method: 'GET',
  path: '/api/v1/tokens',
  summary: 'The API tokens for clusters and groups that the caller administers',
  access: 'admin',
  response: z.object({ tokens: z.array(tokenSchema) }),
} as const satisfies Endpoint;

export const createToken = {
  method: 'POST',
  path: '/api/v1/tokens',
  summary: 'Makes an API token. Only this answer holds it',
  access: 'admin',
  body: z.strictObject({
    name: tokenNameSchema,
    owner: personSchema
      .optional()
      .describe(
        'Who will hold it, by the name that they sign in with. Without it, the token neither asks for approval nor approves',
      ),
    grants: tokenGrantsSchema,
    expiresIn: durationSchema
      .refine((ms) => ms > 0 && ms <= LONGEST_LIFE_MS, 'Expected more than 0 and at most 3650d')
      .optional()
      .describe('Such as 90d. Without it, the token lasts until it is revoked'),
  }),
  response: tokenSchema.extend({ token: z.string() }),
} as const satisfies Endpoint;

export const revokeToken = {
  method: 'DELETE',
  path: '/api/v1/tokens/{name}',
  summary: 'Revokes an API token',
  access: 'admin',
  response: z.object({ revoked: z.string() }),
} as const satisfies Endpoint;
