import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { FINDING_CATALOGUE, FINDING_SECTIONS } from '@/lib/model/finding-kinds';
import { findingSchema } from '@/lib/monitor/findings/finding';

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
  expect(documented).toEqual(
    Object.entries(FINDING_CATALOGUE).map(([kind, { section, when, severity, action }]) => [
      FINDING_SECTIONS[section],
      `\`${kind}\``,
      when,
      severity,
      action ?? '',
    ]),
  );
});

test("the API's schema lists the documented kinds", () => {
  expect(z.toJSONSchema(findingSchema.shape.kind).enum).toEqual(
    documented.map(([, kind]) => kind!.slice(1, -1)),
  );
});
