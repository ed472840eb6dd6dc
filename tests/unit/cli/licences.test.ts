import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('the licences of bundled packages come with the bundle', () => {
  const licences = readFileSync('dist/LICENSES.txt', 'utf8');
  for (const name of ['kafkajs', 'zod', '@pinojs/redact']) expect(licences).toContain(`# ${name} `);
  expect(licences).toContain('Permission is hereby granted');
});
