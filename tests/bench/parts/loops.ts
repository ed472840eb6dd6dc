// What the parts ask of a contender that runs as a long-lived process.
import { commitsAt } from '../cluster/layout';
import type { LineProcess } from '../line-process';
import type { ScanAnswer } from '../peers/programs';
import { memoryMb } from '../processes';
import type { Bench } from './bench';

export type Scan = ScanAnswer & { peakMb: number };

export async function askLoop(
  { size, timeoutMs }: Bench,
  loop: LineProcess,
  command: 'scan' | 'turn',
): Promise<Scan> {
  const answer = await loop.ask<ScanAnswer>(command, timeoutMs);
  if (answer.commits !== commitsAt(size))
    throw new Error(`A scan had ${answer.commits} of ${commitsAt(size)} commits.`);
  return { ...answer, peakMb: memoryMb(loop.pid, 'VmHWM') };
}

/** Null stands for a peer that has failed. */
export function assertSameCommits(answers: readonly (Scan | null)[]): void {
  const sums = new Set(answers.flatMap((answer) => answer?.sumOfCommits ?? []));
  if (sums.size > 1)
    throw new Error(`The scans read different commits: they add up to ${[...sums].join(' and ')}.`);
}
