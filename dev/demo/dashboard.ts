import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { freePort, isFree, LOOPBACK } from '../kafka/ports';
import { ROOT } from './build';
import { progress } from './progress';

const BIN = join(ROOT, 'bin/offsetscope.js');

export const RECORDING = join(import.meta.dirname, 'recorded.json');

interface Address {
  host: string;
  port: number;
}

async function usablePort(wanted: number): Promise<number> {
  if (await isFree(wanted)) return wanted;
  progress(`Port ${wanted} is in use, so the demo takes another`);
  return freePort();
}

/** Runs `offsetscope serve` until it ends. It prints its own address, after which `advice` follows. */
export async function serve(
  source: readonly string[],
  { host, port }: Address,
  advice: string,
): Promise<void> {
  const signIn = host === LOOPBACK ? [] : ['--operator-token'];
  const args = [BIN, 'serve', ...source, '--host', host, '--port', String(await usablePort(port)), ...signIn];
  const server = execa(process.execPath, args, { buffer: false, stdin: 'ignore', stdout: 'inherit' });
  for await (const line of server.iterable({ from: 'stderr' })) {
    console.error(line.startsWith('offsetscope is at ') ? `\n${line}\n\n${advice}\n` : line);
  }
}

export async function record(config: string): Promise<void> {
  const { stdout } = await execa(process.execPath, [BIN, 'snapshot', '--config', config]);
  writeFileSync(RECORDING, `${stdout}\n`);
}
