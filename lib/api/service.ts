import { z } from 'zod';
import type { Endpoint } from './endpoint';

const okSchema = z.object({ status: z.literal('ok') });

export const getLiveness = {
  method: 'GET',
  path: '/healthz',
  summary: 'The process lives',
  access: 'public',
  response: okSchema,
} as const satisfies Endpoint;

export const getReadiness = {
  method: 'GET',
  path: '/readyz',
  summary: 'A first scan has finished; 503 until then',
  access: 'public',
  response: okSchema,
} as const satisfies Endpoint;

export const getOpenApi = {
  method: 'GET',
  path: '/api/v1/openapi.json',
  summary: 'This document',
  access: 'public',
  response: z.unknown(),
} as const satisfies Endpoint;
