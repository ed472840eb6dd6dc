import { z } from 'zod';
import type { Endpoint } from './endpoint';

export const getMetrics = {
  method: 'GET',
  path: '/metrics',
  summary: "Prometheus metrics: ours, kafka_exporter's and kafka-lag-exporter's",
  access: 'read',
  produces: 'text/plain',
  response: z.string(),
} as const satisfies Endpoint;
