import { Reader, Writer } from './bytes';
import { struct, type Dialect, type Fields, type Struct } from './schema';

export interface VersionRange {
  min: number;
  max: number;
}

/** One of Kafka's requests with its response, in the versions that we speak. */
export interface Api<Request, Response> {
  name: string;
  key: number;
  versions: VersionRange;
  encode(version: number, request: Request): Buffer;
  decode(version: number, payload: Buffer): Response;
}

export type ResponseOf<A> = A extends Api<never, infer Response> ? Response : never;

/** Field for field as in `common/message/<name>Request.json` and `…Response.json` of the kafka-clients jar. */
interface Definition<Request, Response> {
  name: string;
  key: number;
  versions: [min: number, max: number];
  flexibleFrom?: number;
  request: Request;
  response: Response;
}

export function defineApi<Request extends Fields, Response extends Fields>({
  name,
  key,
  versions: [min, max],
  flexibleFrom = Infinity,
  request,
  response,
}: Definition<Request, Response>): Api<Struct<Request>, Struct<Response>> {
  function perVersion<Compiled>(compile: (dialect: Dialect) => Compiled): (version: number) => Compiled {
    const compiled: Compiled[] = [];
    return (version) => (compiled[version] ??= compile({ version, flexible: version >= flexibleFrom }));
  }
  const writerOf = perVersion(struct(request).writer);
  const readerOf = perVersion(struct(response).reader);

  // kafkajs knows only the old headers, so the tagged fields of a flexible header travel with the body.
  return {
    name,
    key,
    versions: { min, max },
    encode(version, value) {
      const writer = new Writer();
      if (version >= flexibleFrom) writer.unsignedVarint(0);
      writerOf(version)(writer, value);
      return writer.finish();
    },
    decode(version, payload) {
      const reader = new Reader(payload);
      if (version >= flexibleFrom) reader.skipTaggedFields();
      return readerOf(version)(reader);
    },
  };
}
