import { getOpenApi } from '@/lib/api/service';
import { openApiDocument } from '../openapi';
import { route, type Route } from '../route';
import { groupRoutes } from './groups';
import { holdRoutes } from './holds';
import { metricRoutes } from './metrics';
import { serviceRoutes } from './service';
import { topicRoutes } from './topics';

export const ROUTES: readonly Route[] = [
  ...serviceRoutes,
  ...groupRoutes,
  ...topicRoutes,
  ...holdRoutes,
  ...metricRoutes,
  route(getOpenApi, () => openApiDocument(ROUTES.map(({ endpoint }) => endpoint))),
];
