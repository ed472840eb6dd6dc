import { applyPlan } from '@/lib/api/plans';
import { handlerFor } from '@/lib/api/route-handler';

export const POST = handlerFor(applyPlan);
