import { handlerFor } from '@/lib/api/route-handler';
import { liftHold, placeHold } from '@/lib/api/silences';

export const PUT = handlerFor(placeHold);
export const DELETE = handlerFor(liftHold);
