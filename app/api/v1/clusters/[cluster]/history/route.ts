import { getHistory } from '@/lib/api/history';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(getHistory);
