#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const BUNDLE = fileURLToPath(new URL('../dist/main.cjs', import.meta.url));

function refuse(message) {
  console.error(`Error: ${message}`);
  process.exit(2);
}

// npm only warns about `engines`, and an older Node would fail with a syntax error.
const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  refuse(`offsetscope needs Node 20.19 or later, and this is ${process.version}.`);
}
if (!existsSync(BUNDLE)) {
  refuse(
    'offsetscope is not built. In a checkout, run `npm run build`. From git, install it with scripts allowed.',
  );
}

await createRequire(import.meta.url)(BUNDLE).finished;
