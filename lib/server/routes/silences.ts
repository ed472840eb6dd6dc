import { liftHold, placeHold } from '@/lib/api/silences';
import { silenceFinding, endSilence } from '@/lib/monitor/silences/actions';
import { requireAble } from '@/lib/runtime/cluster';
import { route } from '../route';

export const holdRoutes = [
  route(placeHold, async ({ runtime, cluster, user, body }) => ({
    hold: await silenceFinding(runtime.store, requireAble(cluster, 'annotate'), user, body),
  })),

  route(liftHold, async ({ runtime, cluster, query }) => {
    await endSilence(runtime.store, requireAble(cluster, 'annotate'), query);
    return { hold: null };
  }),
];
