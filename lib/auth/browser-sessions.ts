import type { Session } from '@/lib/api/session';
import type { AuthParts } from './parts';
import { SessionStore, type StoredSession } from './sessions-table';
import { isoTime } from '@/lib/text/time';
import { Mirror } from './mirror';
import { userNamed } from '@/lib/config/people';
import { hashSecret, randomSecret } from './secrets';
import { OPERATOR, personSession } from './sessions';

const LONGEST_UNSAVED_USE_MS = 60_000;

export type SignedIn = Pick<StoredSession, 'method' | 'name' | 'teams' | 'subject'>;

/** The sessions that cookies stand for. */
export class BrowserSessions {
  readonly #store: SessionStore;
  readonly #mirror: Mirror<StoredSession>;

  constructor(private readonly parts: AuthParts) {
    this.#store = new SessionStore(parts.store);
    this.#mirror = new Mirror(this.#store, parts.log);
  }

  /** `secret` goes into the cookie. It works with the database down, on this replica. */
  async open(who: SignedIn): Promise<{ secret: string; expiresAt: string }> {
    const [secret, now] = [randomSecret(), Date.now()];
    const stored: StoredSession = {
      ...who,
      hash: hashSecret(secret),
      proof: this.#proof(secret, who),
      seenAt: isoTime(now),
      expiresAt: isoTime(now + this.parts.config.auth.sessions.lifetime),
    };
    await this.#mirror.change(stored.hash, stored, () => this.#store.add(stored));
    return { secret, expiresAt: stored.expiresAt };
  }

  async find(secret: string, confirmed: boolean): Promise<Session | undefined> {
    const { idle } = this.parts.config.auth.sessions;
    const hash = hashSecret(secret);
    const isIdle = ({ seenAt }: StoredSession): boolean => Date.now() - Date.parse(seenAt) >= idle;
    let stored = await this.#mirror.find(hash, confirmed);
    // Another replica may have seen it since.
    if (stored && isIdle(stored)) stored = await this.#mirror.find(hash, true);
    if (!stored || isIdle(stored) || Date.parse(stored.expiresAt) <= Date.now()) return undefined;
    if (stored.proof !== this.#proof(secret, stored)) return undefined;
    this.#mirror.touch(stored, Math.min(idle / 10, LONGEST_UNSAVED_USE_MS));
    return { ...this.sessionFor(stored), expiresAt: stored.expiresAt };
  }

  sessionFor({ method, ...who }: SignedIn): Session {
    return method === 'operator-token' ? OPERATOR : personSession(this.parts.config, { ...who, method });
  }

  async close(secret: string): Promise<void> {
    const hash = hashSecret(secret);
    await this.#mirror.change(hash, null, () => this.#store.remove(hash));
  }

  keepFresh(): void {
    void this.#mirror.keepFresh();
  }

  #proof(secret: string, { method, name }: SignedIn): string {
    const { server, auth } = this.parts.config;
    const vouchedBy = {
      password: userNamed(auth, name)?.passwordHash,
      oidc: auth.oidc?.issuer,
      'operator-token': server.operatorToken,
    };
    return hashSecret(`${secret} ${vouchedBy[method]}`);
  }
}
