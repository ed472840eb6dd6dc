import type { Kysely } from 'kysely';
import { z } from 'zod';
import type { Alert, TrackedAlert } from './alert';
import { isoTime } from '@/lib/text/time';
import { decodeRows } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

/** One alert's opening or clearing, waiting to reach one receiver. */
export interface Delivery {
  receiver: string;
  alert: Alert;
}

type Tables = {
  alerts: { id: string; cluster: string; group_id: string | null; body: string; cleared_at: string | null };
  alert_outbox: { id: string; receiver: string; queued_at: string; body: string };
};

export function deliveryId({ receiver, alert }: Delivery): string {
  return `${alert.id} ${alert.clearedAt ? 'cleared' : 'opened'} ${receiver}`;
}

export class AlertStore {
  readonly #db: Kysely<Tables>;

  constructor(store: Store) {
    this.#db = store.withTables<Tables>();
  }

  async open(cluster: string): Promise<TrackedAlert[]> {
    const query = this.#db.selectFrom('alerts').select('body').where('cluster', '=', cluster);
    return parsed(this.#db, 'alerts', await query.where('cleared_at', 'is', null).execute());
  }

  async ofGroup(cluster: string, group: string): Promise<TrackedAlert[]> {
    const query = this.#db.selectFrom('alerts').select('body').where('cluster', '=', cluster);
    return parsed(this.#db, 'alerts', await query.where('group_id', '=', group).execute());
  }

  /** One transaction, so that a crash neither loses a notification nor queues it twice. */
  async save(alerts: readonly TrackedAlert[], deliveries: readonly Delivery[], now: number): Promise<void> {
    await this.#db.transaction().execute(async (db) => {
      for (const alert of alerts) {
        const changing = { body: JSON.stringify(alert), cleared_at: alert.clearedAt };
        await db
          .insertInto('alerts')
          .values({ id: alert.id, cluster: alert.cluster, group_id: alert.group, ...changing })
          .onConflict((conflict) => conflict.column('id').doUpdateSet(changing))
          .execute();
      }
      for (const delivery of deliveries) {
        const { receiver, alert } = delivery;
        await db
          .insertInto('alert_outbox')
          .values({
            id: deliveryId(delivery),
            receiver,
            queued_at: isoTime(now),
            body: JSON.stringify(alert),
          })
          .execute();
      }
    });
  }

  /** Oldest first, so that a clearing never overtakes its opening. */
  async waiting(receiver: string, limit: number): Promise<Alert[]> {
    const query = this.#db.selectFrom('alert_outbox').select('body').where('receiver', '=', receiver);
    return parsed(
      this.#db,
      'alert_outbox',
      await query.orderBy('queued_at').orderBy('id').limit(limit).execute(),
    );
  }

  async countWaiting(receiver: string): Promise<number> {
    const query = this.#db.selectFrom('alert_outbox').where('receiver', '=', receiver);
    const { count } = await query.select((eb) => eb.fn.countAll().as('count')).executeTakeFirstOrThrow();
    return Number(count);
  }

  async delivered(receiver: string, alerts: readonly Alert[]): Promise<void> {
    const ids = alerts.map((alert) => deliveryId({ receiver, alert }));
    await this.#db.deleteFrom('alert_outbox').where('id', 'in', ids).execute();
  }

  async forgetBefore(time: number): Promise<void> {
    await this.#db.deleteFrom('alerts').where('cleared_at', '<', isoTime(time)).execute();
    await this.#db.deleteFrom('alert_outbox').where('queued_at', '<', isoTime(time)).execute();
  }
}

/** Enough to tell an alert from other JSON. */
const bodySchema = z.looseObject({ id: z.string(), kind: z.string(), openedAt: z.iso.datetime() });

function parsed<Body>(db: Kysely<Tables>, table: keyof Tables, rows: readonly { body: string }[]): Body[] {
  return decodeRows(db, table, rows, ({ body }) => bodySchema.parse(JSON.parse(body)) as Body);
}
