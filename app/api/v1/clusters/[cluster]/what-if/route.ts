import { handlerFor } from '@/lib/api/route-handler';
import { getWhatIf } from '@/lib/api/what-if';

export const GET = handlerFor(getWhatIf);
