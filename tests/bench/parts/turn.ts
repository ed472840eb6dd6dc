import { setTimeout as sleep } from 'node:timers/promises';
import { resolveConfig } from '@/lib/config/config';
import { startLineProcess } from '../line-process';
import { untilAtRest } from '../processes';
import { rotated } from '../statistics';
import { Race, type Bench, type Outcomes } from './bench';
import { askLoop, assertSameCommits, type Scan } from './loops';

const REPEATS = 3;
const COMMANDS = [
  ['offsetscope', 'turn'],
  ['kadm', 'scan'],
] as const;
export const INTERVAL_MS = resolveConfig({}, 'defaults').interval;

export interface TurnResult {
  firstMs: number;
  outcomes: Outcomes;
}

/**
 * The collector's whole turn at the default interval: the scan, the clocks with their probes, history and
 * alerts. kadm's `Lag` reads the same commits in each round. The first round is not counted.
 */
export async function measureTurn(bench: Bench): Promise<TurnResult> {
  const { cluster, programs, repeats = REPEATS } = bench;
  bench.say("Timing the collector's turn");
  const race = new Race(bench);
  const loops = COMMANDS.map(([who, command]) => ({
    who,
    command,
    loop: startLineProcess(who, programs.loop(who, cluster.bootstrap)),
  }));
  let [firstMs, nextTurnAt] = [0, 0];
  try {
    for (let round = 0; round <= repeats; round++) {
      if (round > 0) await cluster.traffic('round');
      const answers: (Scan | null)[] = [];
      for (const { who, command, loop } of rotated(loops, round)) {
        if (command === 'turn') await sleep(Math.max(nextTurnAt - Date.now(), 0));
        const work = (): Promise<Scan> => askLoop(bench, loop, command);
        const answer = await (round === 0 ? race.attempt(who, work) : race.time(who, work));
        answers.push(answer);
        if (!answer) continue;
        if (command === 'turn') {
          firstMs ||= answer.ms;
          nextTurnAt = Date.now() - answer.ms + INTERVAL_MS;
        }
        await untilAtRest(loop.pid);
      }
      assertSameCommits(answers);
    }
    return { firstMs, outcomes: race.outcomes };
  } finally {
    await Promise.all(loops.map(({ loop }) => loop.stop()));
  }
}
