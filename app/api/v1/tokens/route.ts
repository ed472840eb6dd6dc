import { handlerFor } from '@/lib/api/route-handler';
import { createToken, listTokens } from '@/lib/api/tokens';

export const GET = handlerFor(listTokens);
export const POST = handlerFor(createToken);
