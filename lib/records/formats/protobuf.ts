import type { Namespace, Type } from 'protobufjs';
import { Reader } from '@/lib/kafka/protocol/bytes';

/** As in Protobuf's own JSON: 64-bit numbers as strings, enums by name, bytes as base64. */
const AS_JSON = { longs: String, enums: String, bytes: String, json: true };

/** Which message of the file it is: a count, then an index for each level of nesting. A lone 0 is the first. */
function readIndexes(reader: Reader): number[] {
  const indexes: number[] = [];
  for (let count = reader.varint(); count > 0; count--) indexes.push(reader.varint());
  return indexes.length > 0 ? indexes : [0];
}

/** `references` are the files that the schema imports, apart from Protobuf's well-known ones. */
export async function protobufDecoder(
  schema: string,
  references: readonly string[],
): Promise<(bytes: Buffer) => unknown> {
  const { default: protobuf } = await import('protobufjs');
  const root = new protobuf.Root();
  const imports = [...references, schema].flatMap(
    (file) => protobuf.parse(file, root, { keepCase: true }).imports ?? [],
  );
  for (const name of new Set(imports)) root.addJSON(protobuf.common.get(name)?.nested ?? {});
  root.resolveAll();

  // Parsed again on its own, as the indexes do not count what other files put in the same package.
  const alone = protobuf.parse(schema);
  const file = alone.package ? alone.root.define(alone.package) : alone.root;
  const nested = (parent: Namespace, index: number): Type => {
    const message = parent.nestedArray.filter((each) => each instanceof protobuf.Type)[index];
    if (!message) throw new Error('it names a message that the schema lacks');
    return message;
  };

  return (bytes) => {
    const reader = new Reader(bytes);
    const type = root.lookupType(readIndexes(reader).reduce<Namespace>(nested, file).fullName);
    return type.toObject(type.decode(reader.bytes(reader.remaining)), AS_JSON);
  };
}
