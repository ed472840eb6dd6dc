import { handlerFor } from '@/lib/api/route-handler';
import { signInByLink } from '@/lib/api/sign-in';

export const GET = handlerFor(signInByLink);
