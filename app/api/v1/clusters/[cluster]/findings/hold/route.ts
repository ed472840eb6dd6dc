import { handlerFor } from '@/lib/api/route-handler';
import { liftSilence, placeSilence } from '@/lib/api/silences';

export const PUT = handlerFor(placeSilence);
export const DELETE = handlerFor(liftSilence);
