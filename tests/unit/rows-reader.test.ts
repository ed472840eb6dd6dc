import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { rowsReader } from '@/components/query/rows-reader';
import { groupSummarySchema } from '@/lib/monitor/assessment';
import { partitionViewSchema } from '@/lib/monitor/views/group-view';
import { instantSchema, offsetSchema } from '@/lib/model/values';

/** Any JSON that fits. A kind of schema that it does not know fails the test, since the reader may not either. */
function jsonFor(schema: z.core.$ZodType): fc.Arbitrary<unknown> {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'pipe':
      return fc.bigInt(0n, 2n ** 63n - 1n).map(String);
    case 'string':
      return fc
        .constantFrom('17', 'text', 'by_duration:PT1H', '2026-03-04T09:00:00.000Z')
        .filter((text) => z.safeParse(schema, text).success);
    case 'template_literal':
      return fc.constant('by_duration:PT1H');
    case 'number':
      return fc.integer({ min: 1, max: 99 });
    case 'boolean':
      return fc.boolean();
    case 'enum':
      return fc.constantFrom(...Object.values(def.entries));
    case 'literal':
      return fc.constantFrom(...def.values);
    case 'nullable':
      return fc.option(jsonFor(def.innerType));
    case 'optional':
      return fc.option(jsonFor(def.innerType), { nil: undefined });
    case 'readonly':
      return jsonFor(def.innerType);
    case 'array':
      return fc.array(jsonFor(def.element), { maxLength: 2 });
    case 'record':
      return fc.dictionary(fc.constantFrom('a', 'b'), jsonFor(def.valueType));
    case 'union':
      return fc.oneof(...def.options.map(jsonFor));
    case 'object':
      return fc.record(
        Object.fromEntries(Object.entries(def.shape).map(([key, field]) => [key, jsonFor(field)])),
      );
    default:
      throw new Error(`No values for a schema of the type ${def.type}.`);
  }
}

const otherShapes = z.object({
  list: z.array(offsetSchema.nullable()),
  byName: z.record(z.string(), offsetSchema),
  either: z.union([offsetSchema, instantSchema]),
});

test.each<[string, z.ZodType]>([
  ['groups', groupSummarySchema],
  ['partitions', partitionViewSchema],
  ['other shapes', otherShapes],
])('rows of %s are read as their schema parses them', (_, schema) => {
  const read = rowsReader(schema);
  fc.assert(
    fc.property(fc.array(jsonFor(schema), { minLength: 2, maxLength: 3 }), (rows) => {
      const text = JSON.stringify(rows);
      expect(read(JSON.parse(text))).toStrictEqual(z.array(schema).parse(JSON.parse(text)));
    }),
    { seed: 8, numRuns: 200 },
  );
});

test('rows of another shape are refused', () => {
  expect(() => rowsReader(partitionViewSchema)([{ topic: 'orders' }])).toThrow(z.ZodError);
});
