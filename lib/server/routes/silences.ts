import { liftSilence, placeSilence } from '@/lib/api/silences';
import { silenceFinding, endSilence } from '@/lib/monitor/silences/actions';
import { requireAble } from '@/lib/cluster';
import { route } from '../route';

export const silenceRoutes = [
  route(placeSilence, async ({ store, cluster, user, body }) => ({
    hold: await silenceFinding(store, requireAble(cluster, 'annotate'), user, body),
  })),

  route(liftSilence, async ({ store, cluster, query }) => {
    await endSilence(store, requireAble(cluster, 'annotate'), query);
    return { hold: null };
  }),
];
