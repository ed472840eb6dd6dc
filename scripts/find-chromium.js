// Plain JavaScript, because it runs before anything is installed.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_APPS = ['Chromium', 'Google Chrome'].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);

export const FETCHED_DIR = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'offsetscope',
  'chromium',
);
/** Holds the fetched browser's path. It is written last, so an interrupted download does not count. */
export const FETCHED_PATH_FILE = join(FETCHED_DIR, 'executable');

export const HOW_TO_GET_CHROMIUM =
  'Install it with `sudo apt install chromium` or `npx playwright install --with-deps chromium`, or set OFFSETSCOPE_CHROMIUM to its path.';

/** @returns {string[]} */
function fetched() {
  return existsSync(FETCHED_PATH_FILE) ? [readFileSync(FETCHED_PATH_FILE, 'utf8')] : [];
}

/**
 * Where `npx playwright install` puts it.
 * @returns {string[]}
 */
function playwrights() {
  try {
    return [createRequire(import.meta.url)('playwright-core').chromium.executablePath()];
  } catch {
    // The packages are not installed yet.
    return [];
  }
}

/** @returns {string | undefined} */
export function findChromium() {
  const chosen = process.env.OFFSETSCOPE_CHROMIUM;
  if (chosen) return [chosen].find(existsSync);
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  return [...onPath, ...MAC_APPS, ...fetched()].find(existsSync) ?? playwrights().find(existsSync);
}
