// Retakes the pictures in docs/images from a running demo: npx tsx dev/demo/screenshots.ts [its address]
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { launchOptions } from '../chromium';
import { ROOT } from './build';

const PICTURES = [
  { file: 'triage.png', path: '/', table: 'Groups' },
  { file: 'group.png', path: '/group?id=orders-etl', table: 'Partitions' },
];

/** The charts load after the table. */
const CHARTS_MS = 5000;

const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({
    baseURL: process.argv[2] ?? 'http://127.0.0.1:3000',
    viewport: { width: 1440, height: 700 },
  });
  for (const { file, path, table } of PICTURES) {
    await page.goto(path);
    await page.getByRole('table', { name: table }).waitFor();
    await page.waitForTimeout(CHARTS_MS);
    await page.screenshot({ path: join(ROOT, 'docs/images', file), fullPage: true });
  }
} finally {
  await browser.close();
}
