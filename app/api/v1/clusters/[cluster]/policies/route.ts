import { listPolicies } from '@/lib/api/profiles';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(listPolicies);
