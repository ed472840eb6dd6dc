import { getMetrics } from '@/lib/api/metrics';
import { exposition } from '@/lib/metrics/exposition';
import { metricFamilies } from '@/lib/metrics/families';
import { route } from '../route';
import { streamed } from '../streamed';

const HEADERS = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };

export const metricRoutes = [
  route(getMetrics, async ({ runtime }) => {
    const text = exposition(await metricFamilies(runtime, Date.now()));
    return new Response(streamed(text), { headers: HEADERS });
  }),
];
