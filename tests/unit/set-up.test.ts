import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/offsetscope';

async function missingWith(programs: Record<string, string>, ...args: string[]) {
  const folder = scratchDir();
  for (const [name, version] of Object.entries(programs))
    writeFileSync(join(folder, name), `#!/bin/sh\necho '${version}' >&2\n`, { mode: 0o755 });
  const { exitCode, stdout, stderr } = await execa(process.execPath, ['scripts/set-up-tests.js', ...args], {
    env: { PATH: folder, OFFSETSCOPE_CHROMIUM: join(folder, 'chromium') },
    reject: false,
  });
  expect([exitCode, stdout.trim()]).toEqual([1, '0 passed, 1 failed']);
  return [...stderr.matchAll(/^- ([^.,]+).* Install it/gm)].map(([, name]) => name);
}

test('all that is missing is listed at once, with how to get it', async () => {
  expect(await missingWith({})).toEqual(['Java 17 or later', 'javac 17 or later', 'Maven', 'Chromium']);
  expect(await missingWith({}, '--all')).toEqual(expect.arrayContaining(['Maven', 'Go', 'micromamba']));
});

test('a Java that is too old counts as missing', async () => {
  const programs = {
    java: 'openjdk version "17.0.2" 2022-01-18',
    javac: 'javac 1.8.0_292',
    mvn: '',
    chromium: '',
  };
  expect(await missingWith(programs)).toEqual(['javac 17 or later']);
});
