// Says at once what is missing, and otherwise installs the packages and fetches the browser.
import { spawnSync } from 'node:child_process';
import { chromiumSources, fetchChromium } from './fetch-chromium.js';
import { findChromium, HOW_TO_GET_CHROMIUM } from './find-chromium.js';
import { missingPrograms } from './prerequisites.js';

/** @returns {Promise<boolean>} */
async function setUp() {
  const missing = missingPrograms(process.argv.includes('--all'));
  const chosen = process.env.OFFSETSCOPE_CHROMIUM;
  const hasBrowser = findChromium() !== undefined;
  // A Node that is too old may have no `fetch`.
  const sources = hasBrowser || chosen || !globalThis.fetch ? [] : await chromiumSources();
  if (!hasBrowser && sources.length === 0) {
    const why = chosen ? `which is not at ${chosen}` : 'which cannot be downloaded from here';
    missing.push(`Chromium, ${why}. ${HOW_TO_GET_CHROMIUM}`);
  }
  if (missing.length > 0) {
    console.error(['The tests need these, which are missing:', ...missing].join('\n- '));
    return false;
  }
  if (spawnSync(process.execPath, ['scripts/install.js'], { stdio: 'inherit' }).status !== 0) return false;
  return findChromium() !== undefined || fetchChromium(sources);
}

if (!(await setUp())) {
  console.log('\n0 passed, 1 failed');
  process.exitCode = 1;
}
