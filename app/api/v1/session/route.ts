import { handlerFor } from '@/lib/api/route-handler';
import { getSession } from '@/lib/api/session';

export const GET = handlerFor(getSession);
