import { z } from 'zod';
import { instantSchema } from '@/lib/model/values';
import type { Endpoint } from './endpoint';
import { grantSchema } from '@/lib/permissions';

const sessionSchema = z.object({
  user: z.string().nullable().describe('The name that the audit records; null when anonymous'),
  method: z
    .enum(['anonymous', 'loopback', 'operator-token', 'token', 'password', 'oidc', 'proxy'])
    .describe('`loopback` is a server without sign-in that only its own machine reaches'),
  identities: z
    .array(z.string())
    .describe(
      "Everyone whom the caller may be, such as a token's owner and its maker. Empty if that is anyone",
    ),
  teams: z
    .array(z.string())
    .describe("The person's groups, from the provider, the proxy or the configuration"),
  grants: z.array(grantSchema),
  expiresAt: instantSchema.nullable(),
  canRead: z.boolean().describe('Somewhere: `grants` say where'),
  canSeeRecords: z.boolean().describe('Keys, values and headers, on clusters that allow it'),
  canOperate: z.boolean(),
});
export type Session = z.output<typeof sessionSchema>;

/** False for a caller who could be anyone, such as a token without an owner. */
export function isPerson(identities: readonly string[]): boolean {
  return identities.some((identity) => identity.startsWith('user:'));
}

export const getSession = {
  method: 'GET',
  path: '/api/v1/session',
  summary: 'Who the caller is, and what they may do',
  access: 'public',
  response: sessionSchema,
} as const satisfies Endpoint;
