import { handlerFor } from '@/lib/api/route-handler';
import { revokeToken } from '@/lib/api/tokens';

export const DELETE = handlerFor(revokeToken);
