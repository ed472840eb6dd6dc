import { getOpenApi } from '@/lib/api/service';
import { openApiDocument } from '../openapi';
import { route, type Route } from '../route';
import { groupRoutes } from './groups';
import { serviceRoutes } from './service';
import { topicRoutes } from './topics';

export const ROUTES: readonly Route[] = [
  ...serviceRoutes,
  ...groupRoutes,
  ...topicRoutes,
  route(getOpenApi, () => openApiDocument(ROUTES.map(({ endpoint }) => endpoint))),
];
