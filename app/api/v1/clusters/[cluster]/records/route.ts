import { listRecords } from '@/lib/api/records';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(listRecords);
