import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';

interface Counts {
  passed: number;
  failed: number;
}

const CORE_SUITES = ['unit', 'kafka', 'conformance'];
/** These need Go, Python, other servers or an install. */
const FURTHER_SUITES = ['install', 'other-clients', 'services', 'oldest-kafka'];

// A skipped test counts as failed: nothing may go untested in silence.
const vitestReport = z.object({ numTotalTests: z.int(), numPassedTests: z.int() }).transform((report) => ({
  passed: report.numPassedTests,
  failed: report.numTotalTests - report.numPassedTests,
}));

const playwrightReport = z
  .object({ stats: z.object({ expected: z.int(), unexpected: z.int(), flaky: z.int(), skipped: z.int() }) })
  .transform(({ stats }) => ({
    passed: stats.expected,
    failed: stats.unexpected + stats.flaky + stats.skipped,
  }));

const reportDir = mkdtempSync(join(tmpdir(), 'offsetscope-reports-'));
const playwrightFile = join(reportDir, 'playwright.json');
const vitestFile = join(reportDir, 'vitest.json');

async function succeeds(command: string, args: readonly string[]): Promise<boolean> {
  console.log(`\n== ${command} ${args.join(' ')}`);
  const env = { PLAYWRIGHT_JSON_OUTPUT_FILE: playwrightFile };
  const { failed } = await execa(command, args, { preferLocal: true, stdio: 'inherit', reject: false, env });
  return !failed;
}

/** A runner that fails outside any test, as when a broker does not start, is one failure. */
async function runSuite(
  report: z.ZodType<Counts>,
  reportFile: string,
  command: string,
  args: readonly string[],
): Promise<Counts> {
  rmSync(reportFile, { force: true });
  const ok = await succeeds(command, args);
  if (!existsSync(reportFile)) return { passed: 0, failed: 1 };
  const { passed, failed } = report.parse(JSON.parse(readFileSync(reportFile, 'utf8')));
  return { passed, failed: ok ? failed : Math.max(failed, 1) };
}

function vitest(suites: readonly string[]): Promise<Counts> {
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${vitestFile}`];
  return runSuite(vitestReport, vitestFile, 'vitest', [
    'run',
    ...suites.map((name) => `--project=${name}`),
    ...reporters,
  ]);
}

function playwright(flags: readonly string[]): Promise<Counts> {
  return runSuite(playwrightReport, playwrightFile, 'playwright', ['test', ...flags, '--reporter=list,json']);
}

async function runSuites(): Promise<Counts[]> {
  if (!(await succeeds('npm', ['run', 'build']))) return [{ passed: 0, failed: 1 }];
  const core = await vitest(CORE_SUITES);
  if (!process.argv.includes('--all')) return [core, await playwright(['--project=core'])];
  // Either would leave a core idle for much of its time.
  return [core, ...(await Promise.all([playwright([]), vitest(FURTHER_SUITES)]))];
}

const results = await runSuites();
rmSync(reportDir, { recursive: true });
const total = (key: keyof Counts): number => results.reduce((sum, counts) => sum + counts[key], 0);
console.log(`\n${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') > 0 ? 1 : 0;
