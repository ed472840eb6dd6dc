import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_APPS = ['Chromium', 'Google Chrome'].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);

function findChromium(): string {
  const chosen = process.env.OFFSETSCOPE_CHROMIUM;
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  const found = (chosen ? [chosen] : [...onPath, ...MAC_APPS, chromium.executablePath()]).find(existsSync);
  if (found) return found;
  throw new Error(
    `No Chromium was found${chosen ? ` at ${chosen}` : ''}. Install one with \`sudo apt install chromium\` or ` +
      '`npx playwright install chromium`, or set OFFSETSCOPE_CHROMIUM to its path.',
  );
}

/** A Chromium that is already on this machine, and that can reach nothing but this machine. */
export function launchOptions(): LaunchOptions {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  };
}
