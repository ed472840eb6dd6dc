import { z } from 'zod';
import { instantSchema, problemSchema } from '@/lib/model/values';

const databaseHealthSchema = z.object({
  kind: z.enum(['sqlite', 'postgresql']),
  status: z
    .enum(['ok', 'down', 'full', 'unwritable', 'damaged'])
    .describe('`damaged` means that stored data is lost or cannot be read. The other faults refuse resets'),
  message: z.string().nullable(),
  since: instantSchema.nullable(),
});

const replicaSchema = z.object({
  name: z.string().describe('The replica that answered, as host:pid'),
  role: z
    .enum(['scanning', 'following', 'alone'])
    .describe('`alone` scans for its own viewers, since no scan can be shared'),
  scanner: z.string().nullable().describe('The replica that scans; null between one and the next'),
});

export const healthSchema = z.object({
  status: z
    .enum(['starting', 'ok', 'partial', 'stale', 'unreachable'])
    .describe('`stale` shows an older scan; `unreachable` has none to show; `partial` may lack groups'),
  scannedAt: instantSchema.nullable(),
  scanMs: z.number().nullable(),
  intervalMs: z.number(),
  error: z.object({ code: z.string(), message: z.string() }).nullable().describe('Why the last scan failed'),
  problems: z.array(problemSchema).readonly(),
  database: databaseHealthSchema,
  replica: replicaSchema.nullable().describe('Null on SQLite'),
});
export type Health = z.output<typeof healthSchema>;
