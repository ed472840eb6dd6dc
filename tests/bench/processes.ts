// What Linux knows of a process, and the timing of a whole one.
import { closeSync, openSync, readFileSync } from 'node:fs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** /proc counts CPU time in hundredths of a second. */
const MS_PER_TICK = 10;
const MEMORY_POLL_MS = 25;
const REST_MS = 100;
const LONGEST_REST_STEPS = 30;

export function cpuMs(pid: number): number {
  const afterName = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  return (Number(afterName[11]) + Number(afterName[12])) * MS_PER_TICK;
}

/** One contender's garbage collection must not run into the next one's time. */
export async function untilAtRest(pid: number): Promise<void> {
  for (
    let step = 0, before = -Infinity;
    step < LONGEST_REST_STEPS && cpuMs(pid) - before > REST_MS / 10;
    step++
  ) {
    before = cpuMs(pid);
    await sleep(REST_MS);
  }
}

/** Resident memory in millions of bytes: `VmRSS` now, or `VmHWM` at its peak. 0 for a process that is ending. */
export function memoryMb(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const line = new RegExp(`${field}:\\s+(\\d+) kB`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  return (Number(line?.[1] ?? 0) * 1024) / 1e6;
}

export interface WholeRun {
  ms: number;
  peakMb: number;
}

/** From start to exit, with the output going straight to a file. Throws if it fails or takes too long. */
export async function runWhole(
  [file, ...args]: readonly string[],
  outputFile: string,
  timeoutMs: number,
): Promise<WholeRun> {
  const output = openSync(outputFile, 'w');
  const began = performance.now();
  const child = spawn(file!, args, {
    stdio: ['ignore', output, 'pipe'],
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  closeSync(output);
  let [peakMb, stderr] = [0, ''];
  child.stderr!.on('data', (chunk) => (stderr = `${stderr}${chunk}`.slice(-1000)));
  const poll = setInterval(() => (peakMb = Math.max(peakMb, memoryMb(child.pid!, 'VmHWM'))), MEMORY_POLL_MS);
  const [status] = await once(child, 'exit').finally(() => clearInterval(poll));
  const ms = performance.now() - began;
  if (child.killed) throw new Error(`It did not finish within ${timeoutMs / 1000} s.`);
  if (status !== 0) throw new Error(`It ended with ${status ?? child.signalCode}: ${stderr.trim()}`);
  return { ms, peakMb };
}
