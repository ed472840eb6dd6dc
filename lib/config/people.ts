import type { AuthConfig, UserConfig } from './auth';

type User = Pick<UserConfig, 'name' | 'aliases'>;

/** The parts of the `auth` section that say who is who. */
export interface People {
  users: readonly User[];
  oidc?: Pick<NonNullable<AuthConfig['oidc']>, 'userClaim'>;
  proxy?: Pick<NonNullable<AuthConfig['proxy']>, 'userHeader'>;
}

const PERSON = 'user:';

export function userNamed<Each extends User>(
  { users }: { users: readonly Each[] },
  name: string,
): Each | undefined {
  const wanted = name.trim().toLowerCase();
  return users.find((user) => user.name === wanted || user.aliases.includes(wanted));
}

/** Every name of one person, the main one first. */
export function namesOf(people: People, name: string): [string, ...string[]] {
  const user = userNamed(people, name);
  return user ? [user.name, ...user.aliases] : [name.trim().toLowerCase()];
}

/**
 * Where the provider or the proxy names people by email address, a name without one may be any of them:
 * nothing says that `ana` is not `a.lopez@example.com`. `method` is the sign-in that vouched for the name.
 */
export function lacksAddress(people: People, name: string, method?: string): boolean {
  const byAddress = [
    ...(people.oidc?.userClaim === 'email' ? ['oidc'] : []),
    ...(/email/i.test(people.proxy?.userHeader ?? '') ? ['proxy'] : []),
  ];
  if (byAddress.length === 0 || (method && byAddress.includes(method))) return false;
  return !namesOf(people, name).some((each) => each.includes('@'));
}

function personIdentities(people: People, name: string): string[] {
  return namesOf(people, name).map((each) => PERSON + each);
}

/** Empty for a name that could be anyone's. */
export function identitiesOf(people: People, name: string, method?: string): string[] {
  return lacksAddress(people, name, method) ? [] : personIdentities(people, name);
}

/**
 * Everyone who may hold a token: its owner, and its maker, who saw the secret. If either could be anyone,
 * so could the holder. A configured token has no maker: whoever edits that file can lift approvals anyway.
 */
export function holdersOf(people: People, owner: string | undefined, maker?: readonly string[]): string[] {
  const owners = owner === undefined ? [] : identitiesOf(people, owner);
  if (owners.length === 0 || maker?.length === 0) return [];
  // The maker may have gained an alias since.
  const makers = (maker ?? []).flatMap((identity) =>
    identity.startsWith(PERSON) ? personIdentities(people, identity.slice(PERSON.length)) : identity,
  );
  return [...new Set([...owners, ...makers])];
}
