import { Readable } from 'node:stream';
import { getMetrics } from '@/lib/api/metrics';
import { exposition } from '@/lib/metrics/exposition';
import { metricFamilies } from '@/lib/metrics/families';
import { route } from '../route';

const HEADERS = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };

export const metricRoutes = [
  route(getMetrics, async ({ runtime }) => {
    const text = Readable.from(exposition(await metricFamilies(runtime, Date.now())), { objectMode: false });
    return new Response(Readable.toWeb(text) as ReadableStream, { headers: HEADERS });
  }),
];
