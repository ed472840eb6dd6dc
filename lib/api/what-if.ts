import { instantSchema } from '@/lib/model/values';
import { whatIfSchema } from '@/lib/what-if/what-if';
import { questionSchema } from '@/lib/what-if/scenarios';
import { CLUSTER_PATH, type Endpoint } from './endpoint';

export const getWhatIf = {
  method: 'GET',
  path: `${CLUSTER_PATH}/what-if`,
  summary:
    'The forecast for a new group, or for a group after its commits expire or a topic or partition is added',
  access: 'read',
  group: 'query.group',
  query: questionSchema,
  response: whatIfSchema.extend({ scannedAt: instantSchema }),
} as const satisfies Endpoint;
