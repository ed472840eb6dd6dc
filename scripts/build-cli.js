import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['lib/cli/main.ts'],
  outdir: 'dist',
  bundle: true,
  // Lazy imports stay lazy, so `describe` never loads the web server.
  splitting: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  format: 'esm',
  logLevel: 'warning',
});
