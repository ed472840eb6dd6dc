import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable, shellWord, toJson } from '@/lib/text/escapes';

test('a real shell reads quoted words back as they were', () => {
  const words = [
    ...['', 'eu/pay', "it's", '$HOME', '`id`', '$(id)', 'a b', '*', '~', 'a\nb', '!x', '#x', '\\'],
    ...fc.sample(fc.string(), { seed: 1, numRuns: 200 }),
  ];
  const output = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`], {
    encoding: 'utf8',
  });
  expect(output.split('\0').slice(0, -1)).toEqual(words);
});

test('control characters are shown, not obeyed', () => {
  expect(printable('a\u001b[2Jb\nc\u009b\u202eé')).toBe('a\\u001b[2Jb\\u000ac\\u009b\\u202eé');
});

test('JSON means the same after it is made printable', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
    }),
    { seed: 1 },
  );
});

test('JSON has offsets as decimal strings', () => {
  const value = { end: 2n ** 63n - 1n, rows: [[-1n, null]], at: new Date(0), absent: undefined };
  expect(toJson(value)).toBe(
    '{"end":"9223372036854775807","rows":[["-1",null]],"at":"1970-01-01T00:00:00.000Z"}',
  );
});
