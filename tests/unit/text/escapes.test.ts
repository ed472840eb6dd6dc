import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable, shellWord } from '@/lib/text/escapes';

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
