import { handlerFor } from '@/lib/api/route-handler';
import { getTimeline } from '@/lib/api/timeline';

export const GET = handlerFor(getTimeline);
