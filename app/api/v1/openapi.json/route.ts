import { handlerFor } from '@/lib/api/route-handler';
import { getOpenApi } from '@/lib/api/service';

export const GET = handlerFor(getOpenApi);
