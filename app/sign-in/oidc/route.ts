import { handlerFor } from '@/lib/api/route-handler';
import { beginOidc } from '@/lib/api/sign-in';

export const GET = handlerFor(beginOidc);
