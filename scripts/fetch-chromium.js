// Puts a Chromium into the cache, without root.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FETCHED_DIR, FETCHED_PATH_FILE, HOW_TO_GET_CHROMIUM } from './find-chromium.js';

const DOWNLOAD_HOST = process.env.PLAYWRIGHT_DOWNLOAD_HOST || 'https://cdn.playwright.dev';
const ANSWER_WITHIN_MS = 4000;
/** Without a font, text has no size. */
const DEBIAN_PACKAGES = ['chromium', 'chromium-common', 'fonts-liberation'];

const LAUNCHER = `#!/bin/sh
root=$(dirname "$0")
for folder in "$root"/lib/*-linux-gnu* "$root"/usr/lib/*-linux-gnu* "$root"/usr/lib/*-linux-gnu*/pulseaudio; do
  LD_LIBRARY_PATH="$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONTS = `<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/**
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').ExecFileSyncOptions} [options]
 * @returns {string}
 */
function run(program, args, options) {
  return execFileSync(program, args, { stdio: 'pipe', ...options, encoding: 'utf8' });
}

/** @returns {string} The browser's path. */
function fromPlaywright() {
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: FETCHED_DIR };
  const install = ['node_modules/playwright-core/cli.js', 'install', '--no-shell', 'chromium'];
  run(process.execPath, install, { env, stdio: ['ignore', 2, 2] });
  return run(process.execPath, ['-p', "require('playwright-core').chromium.executablePath()"], {
    env,
  }).trim();
}

/**
 * Unpacks Debian's Chromium, and the libraries that this machine lacks.
 * @returns {string} The browser's path.
 */
function fromDebian() {
  const [apt, root] = [join(FETCHED_DIR, 'apt'), join(FETCHED_DIR, 'debian')];
  mkdirSync(join(apt, 'lists/partial'), { recursive: true });
  // Package lists of its own, as only root may update the system's.
  const settings = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`].flatMap((setting) => [
    '-o',
    setting,
  ]);
  const aptGet = (/** @type {string[]} */ ...args) => run('apt-get', [...settings, ...args], { cwd: apt });
  aptGet('update');
  const plan = aptGet('install', '--simulate', '--no-install-recommends', ...DEBIAN_PACKAGES);
  aptGet('download', ...new Set([...DEBIAN_PACKAGES, ...(plan.match(/(?<=^Inst )\S+/gm) ?? [])]));
  for (const file of readdirSync(apt)) if (file.endsWith('.deb')) run('dpkg', ['-x', join(apt, file), root]);
  rmSync(apt, { recursive: true });
  writeFileSync(join(root, 'fonts.conf'), FONTS);
  writeFileSync(join(root, 'chromium'), LAUNCHER, { mode: 0o755 });
  return join(root, 'chromium');
}

/** @returns {Promise<boolean>} */
async function reachesPlaywright() {
  // Playwright goes through a proxy, and `fetch` does not.
  if (process.env.HTTPS_PROXY || process.env.https_proxy) return true;
  return fetch(DOWNLOAD_HOST, {
    method: 'HEAD',
    redirect: 'manual',
    signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
  }).then(
    () => true,
    () => false,
  );
}

/**
 * Ubuntu's package only installs a snap, which needs root.
 * @returns {boolean}
 */
function isDebian() {
  return existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
}

/**
 * The ways to fetch a browser that this machine has, best first. It answers within seconds.
 * @returns {Promise<(() => string)[]>}
 */
export async function chromiumSources() {
  return [...((await reachesPlaywright()) ? [fromPlaywright] : []), ...(isDebian() ? [fromDebian] : [])];
}

/**
 * Keeps the first browser that runs.
 * @param {readonly (() => string)[]} sources
 * @returns {boolean}
 */
export function fetchChromium(sources) {
  console.error(`Downloading Chromium, once, into ${FETCHED_DIR}`);
  for (const source of sources) {
    rmSync(FETCHED_DIR, { recursive: true, force: true });
    try {
      const executable = source();
      console.error(run(executable, ['--version']).trim());
      writeFileSync(FETCHED_PATH_FILE, executable);
      return true;
    } catch (error) {
      console.error(error instanceof Error ? error.message : error);
    }
  }
  console.error(`Chromium could not be fetched. ${HOW_TO_GET_CHROMIUM}`);
  return false;
}
