import { ALL, may, maySeeRecords, type Grant } from '@/lib/permissions';
import type { Session } from '@/lib/api/session';
import type { AuthConfig } from '@/lib/config/auth';
import type { Config } from '@/lib/config/config';
import { holdersOf, identitiesOf, namesOf, userNamed } from '@/lib/config/people';

export const EVERYTHING: Grant = { role: 'admin', clusters: [ALL], groups: [ALL], records: [ALL] };
export const READING: Grant = { role: 'viewer', clusters: [ALL], groups: [ALL], records: [] };

export function sessionOf(fields: Pick<Session, 'user' | 'method' | 'grants'> & Partial<Session>): Session {
  return {
    identities: [],
    teams: [],
    expiresAt: null,
    ...fields,
    canRead: may(fields, 'read'),
    canSeeRecords: maySeeRecords(fields),
    canOperate: may(fields, 'operate'),
  };
}

export const OPERATOR = sessionOf({
  user: 'operator (token)',
  method: 'operator-token',
  grants: [EVERYTHING],
});

/** Someone whom a password, the provider or the proxy has vouched for. */
export interface Person {
  method: 'password' | 'oidc' | 'proxy';
  name: string;
  teams: string[];
  /** The provider's id for them, which outlasts a change of name. */
  subject?: string;
}

export function personSession({ auth, server }: Pick<Config, 'auth' | 'server'>, person: Person): Session {
  const names = namesOf(auth, person.name);
  const teams = [...new Set([...person.teams, ...(userNamed(auth, person.name)?.teams ?? [])])];
  const isTheirs = (assignment: AuthConfig['grants'][number]): boolean =>
    assignment.users.some((user) => user === ALL || names.includes(user)) ||
    assignment.teams.some((team) => teams.includes(team));
  const identities = identitiesOf(auth, person.name, person.method);
  if (person.subject && identities.length > 0) identities.push(`oidc:${person.subject}`);
  return sessionOf({
    user: names[0],
    method: person.method,
    identities,
    teams,
    grants: [
      ...auth.grants.filter(isTheirs).map(({ grant }) => grant),
      ...(server.allowAnonymousReaders ? [READING] : []),
    ],
  });
}

export function tokenSession(
  name: string,
  token: Pick<Session, 'grants' | 'identities' | 'expiresAt'>,
): Session {
  const { grants, identities, expiresAt } = token;
  return sessionOf({ user: `${name} (token)`, method: 'token', grants, identities, expiresAt });
}

/** By hash. */
export function configuredTokens(auth: AuthConfig): Map<string, Session> {
  return new Map(
    auth.tokens.map(({ name, hash, owner, expires, grants }) => [
      hash,
      tokenSession(name, {
        grants,
        identities: holdersOf(auth, owner),
        expiresAt: expires ?? null,
      }),
    ]),
  );
}
