import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { FINDING_CATALOGUE, FINDING_SECTIONS, type FindingEntry } from '@/lib/model/finding-kinds';
import { findingSchema } from '@/lib/monitor/findings/finding';
import { SOURCE_KINDS } from '@/lib/sources/kinds';

const documented = readFileSync('docs/findings.md', 'utf8')
  .split(/^## /m)
  .flatMap((section) => {
    const [heading, ...lines] = section.split('\n');
    const rows = lines.filter((line) => line.startsWith('| `'));
    return rows.map((row) => [
      heading,
      ...row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    ]);
  });

test('the tables in docs/findings.md are the catalogue', () => {
  const row = (heading: string, kind: string, { when, severity, action }: FindingEntry) => [
    heading,
    `\`${kind}\``,
    when,
    severity,
    action ?? '',
  ];
  expect(documented).toEqual([
    ...Object.entries(FINDING_CATALOGUE).map(([kind, entry]) =>
      row(FINDING_SECTIONS[entry.section], kind, entry),
    ),
    ...SOURCE_KINDS.flatMap(({ findings }) => findings ?? []).flatMap(({ heading, entries }) =>
      Object.entries(entries).map(([kind, entry]) => row(heading, kind, entry)),
    ),
  ]);
});

test("the API's schema lists the documented kinds", () => {
  expect(z.toJSONSchema(findingSchema.shape.kind).enum).toEqual(
    documented.map(([, kind]) => kind!.slice(1, -1)),
  );
});
