import { handlerFor } from '@/lib/api/route-handler';
import { finishOidc } from '@/lib/api/sign-in';

export const GET = handlerFor(finishOidc);
