import { downloadSnapshot } from '@/lib/api/readings';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(downloadSnapshot);
