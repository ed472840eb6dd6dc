import { handlerFor } from '@/lib/api/route-handler';
import { signOut } from '@/lib/api/sign-in';

export const POST = handlerFor(signOut);
