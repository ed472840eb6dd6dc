import { getSparklines } from '@/lib/api/history';
import { handlerFor } from '@/lib/api/route-handler';

export const POST = handlerFor(getSparklines);
