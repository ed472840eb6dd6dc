// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const installedAt = statSync('node_modules/.package-lock.json', { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (installedAt < statSync('package-lock.json').mtimeMs) {
  console.error('Installing packages. Where SQLite has to be compiled, this takes about two minutes.');
  const { status } = spawnSync('npm ci --include=dev', { shell: true, stdio: ['ignore', 2, 2] });
  process.exitCode = status ?? 1;
}
