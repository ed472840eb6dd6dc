// The command lines of offsetscope and its peers.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { kafkaClasspath } from '@/dev/kafka/jars';
import { STOCK_JVM, TOOLS } from '@/dev/kafka/tools';
import { cachedBuild, requireProgram } from '../../support/consumers/driver';
import { BIN, scratchDir } from '../../support/offsetscope';

export const CONTENDERS = ['offsetscope', 'kadm', 'kafka-consumer-groups'] as const;
export type Contender = (typeof CONTENDERS)[number];

export interface ScanAnswer {
  ms: number;
  commits: number;
  /** Kafka's tool does not give it. */
  sumOfCommits?: number;
}

type CommandLine = readonly string[];

export interface Programs {
  /** Prints every commit of every group, and ends. */
  describe(who: Contender, bootstrap: string): CommandLine;
  /** Answers each line `scan` with a `ScanAnswer`. */
  loop(who: Contender, bootstrap: string): CommandLine;
  kafkaTool(bootstrap: string, args: readonly string[]): CommandLine;
}

const KADM_SOURCES = join(import.meta.dirname, 'kadm');
/** Inside the package, where the bundle finds node_modules. */
const SCANNER_DIR = join(import.meta.dirname, '../../../.cache/bench');
/** Its script gives it 256 MB and each call 5 s, and neither lasts for a million commits. */
const TOOL_HEAP = '-Xmx4g';
const TOOL_PATIENCE = ['--timeout', '120000'];
const ALL_GROUPS = ['--describe', '--all-groups'];

async function buildKadm(): Promise<string> {
  const sources = readdirSync(KADM_SOURCES).map((name) => join(KADM_SOURCES, name));
  const built = await cachedBuild('bench-kadm', sources, async (directory) => {
    await requireProgram('go', ['version'], 'Install Go from https://go.dev/dl.');
    await execa('go', ['build', '-buildvcs=false', '-o', join(directory, 'driver'), '.'], {
      cwd: KADM_SOURCES,
      env: { CGO_ENABLED: '0' },
    });
  });
  return join(built, 'driver');
}

export async function buildPrograms(): Promise<Programs> {
  const kadm = await buildKadm();
  const entryPoints = [join(import.meta.dirname, 'scanner.ts')];
  await build({
    entryPoints,
    outdir: SCANNER_DIR,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  const quiet = '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn';
  const classpath = await kafkaClasspath();
  const java = (main: string, bootstrap: string, args: readonly string[]): CommandLine => [
    ...['java', TOOL_HEAP, ...STOCK_JVM, quiet, '-cp', classpath, main],
    ...['--bootstrap-server', bootstrap, ...TOOL_PATIENCE, ...args],
  ];
  return {
    kafkaTool: (bootstrap, args) => java(TOOLS['consumer-groups'], bootstrap, args),
    describe(who, bootstrap) {
      if (who === 'kadm') return [kadm, bootstrap, 'describe'];
      if (who === 'kafka-consumer-groups') return java(TOOLS['consumer-groups'], bootstrap, ALL_GROUPS);
      return [process.execPath, BIN, 'describe', '--bootstrap-server', bootstrap, '--data-dir', scratchDir()];
    },
    loop(who, bootstrap) {
      if (who === 'kadm') return [kadm, bootstrap, 'loop'];
      if (who === 'kafka-consumer-groups')
        return java(join(import.meta.dirname, 'ToolLoop.java'), bootstrap, ALL_GROUPS);
      return [process.execPath, join(SCANNER_DIR, 'scanner.js'), bootstrap, scratchDir()];
    },
  };
}
