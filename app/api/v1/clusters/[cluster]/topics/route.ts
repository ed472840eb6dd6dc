import { handlerFor } from '@/lib/api/route-handler';
import { listTopics } from '@/lib/api/topics';

export const GET = handlerFor(listTopics);
