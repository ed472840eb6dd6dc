import { rejectPlan } from '@/lib/api/approvals';
import { handlerFor } from '@/lib/api/route-handler';

export const POST = handlerFor(rejectPlan);
