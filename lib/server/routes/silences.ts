import { liftHold, placeHold } from '@/lib/api/silences';
import { silenceFinding, endSilence } from '@/lib/monitor/silences/actions';
import { requireLive } from '@/lib/runtime/cluster';
import { route } from '../route';

export const holdRoutes = [
  route(placeHold, async ({ runtime, cluster, user, body }) => ({
    hold: await silenceFinding(runtime.store, requireLive(cluster), user, body),
  })),

  route(liftHold, async ({ runtime, cluster, query }) => {
    await endSilence(runtime.store, requireLive(cluster), query);
    return { hold: null };
  }),
];
