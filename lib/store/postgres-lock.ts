import { Mutex } from 'async-mutex';
import { sql, type RawBuilder } from 'kysely';
import type { Client } from 'pg';
import { StoreFailure } from './failure';
import type { StoreMonitor } from './trouble';
import { hangUp, openClient } from './postgres';
import { storeOn, type Borrowed, type ClientSource } from './postgres-dialect';
import type { Store } from './store';

const HEARTBEAT_MS = 1_000;
const NAME_PREFIX = 'offsetscope ';
/** The second half of a lock's key. A lock needs no disk, so `MUTE` can be shown on a full one. */
const [DUTY, MUTE] = [1, 2];

function keyOf(duty: string): RawBuilder<number> {
  return sql`(hashtext('offsetscope ' || current_schema() || ' ' || ${duty}) & 2147483647)`;
}

export interface Holder {
  replica: string;
  /** The server's process for its session, which tells one term from the next. */
  session: number;
  silentMs: number;
  /** It holds the lock, and cannot write. */
  mute: boolean;
}

export async function holderOf(store: Store, duty: string): Promise<Holder | null> {
  const { rows } = await sql<{ part: number; pid: number; name: string | null; silent: number | null }>`
    select objid::int as part, pid, application_name as name,
      (extract(epoch from clock_timestamp() - state_change) * 1000)::bigint as silent
    from pg_locks left join pg_stat_activity using (pid)
    where locktype = 'advisory' and granted and objsubid = 2 and classid = ${keyOf(duty)}::oid
      and database = (select oid from pg_database where datname = current_database())`.execute(store);
  const row = rows.find(({ part }) => part === DUTY);
  if (!row) return null;
  return {
    replica: row.name?.replace(NAME_PREFIX, '') ?? '',
    session: row.pid,
    silentMs: row.silent ?? 0,
    mute: rows.some(({ part }) => part === MUTE),
  };
}

export interface LockSettings {
  databaseUrl: string;
  replica: string;
  /** PostgreSQL ends the session of a holder that is silent for this long, as one that is frozen or cut off. */
  silenceMs: number;
  monitor: StoreMonitor;
}

interface Term {
  client: Client;
  session: number;
  heartbeat: NodeJS.Timeout;
  confirmedAt: number;
  mute: boolean;
}

/** The right to do what only one replica may: an advisory lock, on a session of its own. */
export class DutyLock implements ClientSource {
  /** Runs on the very session that has the lock, so nothing can be written through it without the lock. */
  readonly store: Store = storeOn(this);
  readonly #mutex = new Mutex();
  #term: Term | null = null;

  constructor(
    readonly duty: string,
    private readonly settings: LockSettings,
  ) {}

  /** Null without the lock, as far as we have heard. */
  get session(): number | null {
    return this.#term?.session ?? null;
  }

  /** For acts outside the database: the server cannot have given the lock away yet. */
  get certain(): boolean {
    return this.#term !== null && performance.now() - this.#term.confirmedAt < this.settings.silenceMs / 2;
  }

  async take(): Promise<boolean> {
    const { databaseUrl, replica, silenceMs } = this.settings;
    const client = await openClient(databaseUrl, silenceMs);
    const confirmedAt = performance.now();
    const claim = sql`
      select pg_backend_pid() as session, set_config('application_name', ${NAME_PREFIX + replica}, false),
        set_config('idle_session_timeout', ${String(Math.round(silenceMs))}, false),
        pg_try_advisory_lock(${keyOf(this.duty)}, ${DUTY}) as taken`.compile(this.store);
    const answer = await client
      .query<{ session: number; taken: boolean }>(claim.sql, [...claim.parameters])
      .catch(() => null);
    const [row] = answer?.rows ?? [];
    if (!row?.taken) {
      await hangUp(client);
      return false;
    }
    const heartbeat = setInterval(() => void this.#confirm(), HEARTBEAT_MS).unref();
    this.#term = { client, session: row.session, heartbeat, confirmedAt, mute: false };
    client.on('error', () => void (this.#term?.client === client && this.end()));
    return true;
  }

  async showMute(mute: boolean): Promise<void> {
    const term = this.#term;
    if (!term || term.mute === mute) return;
    const change = sql.raw(mute ? 'pg_advisory_lock' : 'pg_advisory_unlock');
    await sql`select ${change}(${keyOf(this.duty)}, ${MUTE})`.execute(this.store);
    term.mute = mute;
  }

  async newSessionCanWrite(): Promise<boolean> {
    const client = await openClient(this.settings.databaseUrl, this.settings.silenceMs);
    const { rows } = await client
      .query<{ transaction_read_only: string }>('show transaction_read_only')
      .finally(() => hangUp(client));
    return rows[0]?.transaction_read_only === 'off';
  }

  /** Gives the lock up. It can be taken again. */
  async end(): Promise<void> {
    const term = this.#term;
    this.#term = null;
    clearInterval(term?.heartbeat);
    if (term) await hangUp(term.client);
  }

  async connect(): Promise<Borrowed> {
    const release = await this.#mutex.acquire();
    const client = this.#term?.client;
    if (client) return { query: (text, values) => client.query(text, values), release };
    release();
    throw new StoreFailure('down', 'this replica has lost its lock there');
  }

  failed(failure: StoreFailure): void {
    if (failure.trouble === 'down') void this.end();
    else this.settings.monitor.failed(failure);
  }

  async #confirm(): Promise<void> {
    const [term, askedAt] = [this.#term, performance.now()];
    const answer = await sql`select 1`.execute(this.store).catch(() => null);
    if (term && answer) term.confirmedAt = askedAt;
  }
}
