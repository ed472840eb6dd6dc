import { getMetrics } from '@/lib/api/metrics';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(getMetrics);
