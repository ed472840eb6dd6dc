import { listResettableGroups } from '@/lib/api/plans';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(listResettableGroups);
