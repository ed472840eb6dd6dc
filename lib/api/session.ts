import { z } from 'zod';
import type { Endpoint } from './endpoint';

const sessionSchema = z.object({
  user: z.string().nullable().describe('The name that the audit records; null when anonymous'),
  canRead: z.boolean(),
  canSeeRecords: z.boolean().describe('Keys, values and headers, on clusters that allow it'),
  canOperate: z.boolean(),
});
export type Session = z.output<typeof sessionSchema>;

export const getSession = {
  method: 'GET',
  path: '/api/v1/session',
  summary: 'Who the caller is, and what they may do',
  access: 'public',
  response: sessionSchema,
} as const satisfies Endpoint;
