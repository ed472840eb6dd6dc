import { askForApproval } from '@/lib/api/approvals';
import { handlerFor } from '@/lib/api/route-handler';

export const POST = handlerFor(askForApproval);
