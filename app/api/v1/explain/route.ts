import { explainPaste } from '@/lib/api/explain';
import { handlerFor } from '@/lib/api/route-handler';

export const POST = handlerFor(explainPaste);
