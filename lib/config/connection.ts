import { z } from 'zod';
import { Failure } from '@/lib/errors';
import { readTextFile } from '@/lib/formats/text-file';
import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { durationSchema } from '@/lib/offsets/values';
import { revealSecret, secretSchema, type Locate } from './secret';

/** Java's client takes a listener's name in front, as in `SASL_SSL://host:9093`, and ignores it. */
const ADDRESS = /^(?:\w+:\/\/)?((?:\[[\da-f:.]+\]|[\w.-]+):(\d{1,5}))$/i;

const addressSchema = z.string().transform((text, context) => {
  const [, address, port] = ADDRESS.exec(text.trim()) ?? [];
  if (address && Number(port) >= 1 && Number(port) <= 65_535) return address;
  context.addIssue('Expected host:port, such as kafka-1:9092');
  return z.NEVER;
});

const addressesSchema = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',').filter((part) => part.trim()) : value),
  z.array(addressSchema).min(1),
);

const tlsSchema = z.strictObject({
  caFile: z.string().optional(),
  certFile: z.string().optional(),
  keyFile: z.string().optional(),
  passphrase: secretSchema.optional(),
  verifyHostname: z.boolean().default(true),
});

/** The keys of a cluster that say how to reach it. They override what `commandConfig` says. */
export const connectionSchema = z.strictObject({
  bootstrapServers: addressesSchema.optional(),
  commandConfig: z.string().optional(),
  tls: z.preprocess((value) => (value === true ? {} : value || undefined), tlsSchema.optional()),
  sasl: z
    .strictObject({
      mechanism: z
        .string()
        .toUpperCase()
        .pipe(z.enum(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'])),
      username: secretSchema,
      password: secretSchema,
    })
    .optional(),
  requestTimeout: durationSchema.optional(),
});

export function resolveConnection(
  { bootstrapServers, tls, sasl, requestTimeout }: z.output<typeof connectionSchema>,
  locate: Locate,
): ConnectionSettings {
  const pem = (path?: string): string | undefined => path && readTextFile(locate(path));
  if (!bootstrapServers) {
    throw new Failure(
      'bad-input',
      'bad-config',
      'A cluster has no bootstrap servers. Give them as host:port.',
    );
  }
  return {
    bootstrapServers,
    tls: tls && {
      ca: pem(tls.caFile),
      cert: pem(tls.certFile),
      key: pem(tls.keyFile),
      passphrase: tls.passphrase && revealSecret(tls.passphrase, locate),
      verifyHostname: tls.verifyHostname,
    },
    sasl: sasl && {
      mechanism: sasl.mechanism,
      username: revealSecret(sasl.username, locate),
      password: revealSecret(sasl.password, locate),
    },
    requestTimeoutMs: requestTimeout,
  };
}
