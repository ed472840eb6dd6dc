import { listProfileChanges } from '@/lib/api/profiles';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(listProfileChanges);
