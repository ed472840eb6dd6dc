import { handlerFor } from '@/lib/api/route-handler';
import { getReadiness } from '@/lib/api/service';

export const GET = handlerFor(getReadiness);
