import { isIP } from 'node:net';
import { z } from 'zod';
import {
  ALL,
  grantInputSchema,
  personSchema,
  toGrant,
  tokenGrantsSchema,
  tokenNameSchema,
} from '@/lib/permissions';
import { lacksAddress, namesOf } from './people';
import { Failure } from '@/lib/errors';
import { durationSchema } from '@/lib/model/values';
import { Glob } from '@/lib/text/glob';
import { DAY_MS, isoTime } from '@/lib/text/time';
import { revealSecret, secretSchema, type Locate } from './secret';

/** The PHC string format, with costs that a server can bear. */
export const PASSWORD_HASH =
  /^\$scrypt\$ln=(1[0-7]),r=(8),p=([1-9]|10)\$([A-Za-z0-9+/]{16,})\$([A-Za-z0-9+/]{43})$/;

const nameSchema = z.string().trim().min(1).max(256);
const headerSchema = z.string().regex(/^[\w-]+$/, "Expected a header's name");

export const addressesSchema = z.array(
  z.string().refine((text) => {
    const [, address = '', bits = '0'] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
    return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  }, 'Expected an IP address, or a range such as 10.0.0.0/24'),
);

const userSchema = z.strictObject({
  name: personSchema,
  /** Left out for someone who signs in another way, and is listed for aliases or teams. */
  passwordHash: secretSchema.optional(),
  /** What the provider or the proxy calls the same person. */
  aliases: z.array(personSchema).default([]),
  teams: z.array(nameSchema).default([]),
});

const tokenSchema = z.strictObject({
  name: tokenNameSchema,
  hash: z.string().regex(/^sha256:[0-9a-f]{64}$/, 'Expected the hash that `offsetscope new-token` prints'),
  /** The person who holds it. Without one, it neither asks for approval nor approves. */
  owner: personSchema.optional(),
  expires: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], 'Expected a date, such as 2030-01-31')
    .transform((text) => isoTime(Date.parse(text)))
    .optional(),
  grants: tokenGrantsSchema,
});

const assignmentSchema = grantInputSchema
  .extend({ users: z.array(personSchema).default([]), teams: z.array(nameSchema).default([]) })
  .refine(
    ({ users, teams }) => users.length + teams.length > 0,
    "Expected users or teams. A provider's groups go under teams; groups are consumer groups",
  )
  .transform(({ users, teams, ...grant }, context) => ({ users, teams, grant: toGrant(grant, context) }));

const oidcSchema = z.strictObject({
  issuer: z
    .url({ protocol: /^https?$/ })
    .refine(
      (url) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url),
      'Expected https, unless the provider is on this machine',
    ),
  clientId: z.string().min(1),
  clientSecret: secretSchema.optional(),
  clientAuthentication: z.enum(['client_secret_post', 'client_secret_basic']).default('client_secret_post'),
  scopes: z.array(z.string().min(1)).default(['openid', 'email', 'profile']),
  userClaim: z.string().min(1).default('email'),
  groupsClaim: z.string().min(1).default('groups'),
  /** Ends "Sign in with" on the button. */
  label: nameSchema.default('single sign-on'),
});

const proxySchema = z.strictObject({
  addresses: addressesSchema.min(1),
  userHeader: headerSchema.default('X-Forwarded-User'),
  /** No default: a proxy that does not set this header would pass on the client's own. */
  groupsHeader: headerSchema.optional(),
});

const periodSchema = durationSchema.refine((ms) => ms >= 1000 && ms <= 30 * DAY_MS, 'Expected 1s to 30d');

const distinct = (names: readonly string[]): boolean => new Set(names).size === names.length;

/** The `auth:` section. */
export const authSchema = z.strictObject({
  users: z
    .array(userSchema)
    .refine(
      (users) => distinct(users.flatMap(({ name, aliases }) => [name, ...aliases])),
      'A name or an alias is used twice',
    )
    .default([]),
  tokens: z
    .array(tokenSchema)
    .refine((tokens) => distinct(tokens.map(({ name }) => name)), 'Two tokens have one name')
    .refine((tokens) => distinct(tokens.map(({ hash }) => hash)), 'Two tokens have one hash')
    .default([]),
  oidc: oidcSchema.optional(),
  proxy: proxySchema.optional(),
  grants: z.array(assignmentSchema).default([]),
  sessions: z
    .strictObject({ idle: periodSchema.prefault('2h'), lifetime: periodSchema.prefault('12h') })
    .prefault({}),
});

type Settings = z.output<typeof authSchema>;
export type UserConfig = Omit<Settings['users'][number], 'passwordHash'> & { passwordHash?: string };
export type OidcConfig = Omit<z.output<typeof oidcSchema>, 'clientSecret'> & { clientSecret?: string };

export interface AuthConfig extends Omit<Settings, 'users' | 'oidc'> {
  users: UserConfig[];
  oidc?: OidcConfig;
}

export function resolveAuth({ users, oidc, ...rest }: Settings, locate: Locate): AuthConfig {
  return {
    ...rest,
    users: users.map((user, index) => {
      if (user.passwordHash === undefined) return { ...user, passwordHash: undefined };
      const passwordHash = revealSecret(user.passwordHash, locate);
      if (PASSWORD_HASH.test(passwordHash)) return { ...user, passwordHash };
      const message = `auth.users[${index}].passwordHash: Expected what \`offsetscope hash-password\` prints.`;
      throw new Failure('bad-input', 'bad-config', message);
    }),
    oidc: oidc && { ...oidc, clientSecret: oidc.clientSecret && revealSecret(oidc.clientSecret, locate) },
  };
}

/** The main names of those who have a password or own a token. */
function configuredPeople(auth: Settings): string[] {
  const names = [
    ...auth.users.flatMap(({ name, passwordHash }) => (passwordHash ? name : [])),
    ...auth.tokens.flatMap(({ owner }) => owner ?? []),
  ];
  return [...new Set(names.map((name) => namesOf(auth, name)[0]))];
}

/** What `auth` and the clusters ask of each other. Returns warnings. */
export function checkAuth(
  auth: Settings,
  clusters: readonly { name: string; guards: { requireApproval: boolean } }[],
): string[] {
  const index = clusters.findIndex(({ guards }) => guards.requireApproval);
  const people = index >= 0 ? configuredPeople(auth) : [];
  if (index >= 0 && !auth.oidc && !auth.proxy && people.length < 2) {
    const needed =
      'Configure auth.oidc, auth.proxy, or two local users. A shared operator token is one identity.';
    const message = `clusters[${index}].guards.requireApproval: This needs sign-in that tells two people apart. ${needed}`;
    throw new Failure('bad-input', 'bad-config', message);
  }
  const grants = [...auth.grants.map(({ grant }) => grant), ...auth.tokens.flatMap(({ grants }) => grants)];
  const strayGrants = [...new Set(grants.flatMap((grant) => grant.clusters))]
    .filter((text) => text !== ALL && !clusters.some(({ name }) => new Glob(text).matches(name)))
    .map((text) => `A grant is for the cluster ${text}, which is not configured.`);
  const unmatched = people
    .filter((name) => lacksAddress(auth, name))
    .map(
      (name) =>
        `${name} can neither ask for approval nor approve, and may be anyone who signs in by email address. Add their address to aliases in auth.users.`,
    );
  return [...strayGrants, ...unmatched];
}
