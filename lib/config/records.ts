import { z } from 'zod';
import { Failure } from '@/lib/errors';
import { durationSchema } from '@/lib/model/values';
import { revealSecret, secretSchema, type Locate } from './secret';

const registrySchema = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/ })
      .regex(/^[^@?#]*$/, 'Expected an address without a query. A user goes in `username` and `password`'),
    username: z.string().optional(),
    password: secretSchema.optional(),
    /** A bearer token. */
    token: secretSchema.optional(),
    timeout: durationSchema.refine((ms) => ms >= 100 && ms <= 60_000, 'Expected 100ms to 1m').prefault('5s'),
  })
  .refine(
    ({ username, password, token }) =>
      username === undefined ? password === undefined : password !== undefined && token === undefined,
    'Expected `username` with `password`, or `token`, or neither',
  );

/** A cluster's `records:` section. */
export const recordsSchema = z.strictObject({
  /** False hides keys, values and headers from everyone. */
  enabled: z.boolean().default(true),
  schemaRegistry: registrySchema.optional(),
});

export interface RegistrySettings {
  url: string;
  /** The value of the Authorization header. */
  authorization?: string;
  timeoutMs: number;
}

export interface RecordSettings {
  enabled: boolean;
  schemaRegistry?: RegistrySettings;
}

function authorizationFor(
  { username, password, token }: z.output<typeof registrySchema>,
  locate: Locate,
): string | undefined {
  if (password !== undefined) {
    return `Basic ${Buffer.from(`${username}:${revealSecret(password, locate)}`).toString('base64')}`;
  }
  if (token === undefined) return undefined;
  const bearer = revealSecret(token, locate);
  // `fetch` would quote a bad header, and so the secret, in its error.
  if (/^[!-~]+$/.test(bearer)) return `Bearer ${bearer}`;
  throw new Failure('bad-input', 'bad-config', 'records.schemaRegistry.token: Expected one word of ASCII.');
}

export function resolveRecords(
  { enabled, schemaRegistry: registry }: z.output<typeof recordsSchema>,
  locate: Locate,
): RecordSettings {
  return {
    enabled,
    schemaRegistry: registry && {
      url: registry.url.replace(/\/+$/, ''),
      authorization: authorizationFor(registry, locate),
      timeoutMs: registry.timeout,
    },
  };
}
