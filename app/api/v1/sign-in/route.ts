import { handlerFor } from '@/lib/api/route-handler';
import { getSignInMethods, signIn } from '@/lib/api/sign-in';

export const GET = handlerFor(getSignInMethods);
export const POST = handlerFor(signIn);
