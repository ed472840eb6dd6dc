import { handlerFor } from '@/lib/api/route-handler';
import { getTopic } from '@/lib/api/topics';

export const GET = handlerFor(getTopic);
