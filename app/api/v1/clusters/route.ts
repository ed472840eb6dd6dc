import { listClusters } from '@/lib/api/clusters';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(listClusters);
