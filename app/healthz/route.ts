import { handlerFor } from '@/lib/api/route-handler';
import { getLiveness } from '@/lib/api/service';

export const GET = handlerFor(getLiveness);
