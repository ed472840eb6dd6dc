import type { Traffic } from '../cluster/request-counter';
import { startLineProcess } from '../line-process';
import { CONTENDERS, type Contender } from '../peers/programs';
import { untilAtRest } from '../processes';
import { rotated } from '../statistics';
import { Race, type Bench, type Outcomes } from './bench';
import { askLoop, assertSameCommits, type Scan } from './loops';

/** Short scans get quicker for about ten rounds, while the broker's code and ours are being compiled. */
const SHORT_SCANS = { warmUps: 10, repeats: 15 };
const LONG_SCANS = { warmUps: 2, repeats: 7 };
/** It is many times slower than the others, and has no target here. */
const TOOL_REPEATS = 2;

export interface WarmResult {
  outcomes: Outcomes;
  /** Of one scan on open connections, after the first. */
  traffic: Partial<Record<Contender, Traffic>>;
}

async function timeScans(bench: Bench, race: Race, contenders: readonly Contender[]): Promise<void> {
  const { warmUps, repeats: usualRepeats } = bench.size === 'usual' ? SHORT_SCANS : LONG_SCANS;
  const { cluster, programs, repeats = usualRepeats } = bench;
  const loops = contenders.map((who) => ({
    who,
    loop: startLineProcess(who, programs.loop(who, cluster.bootstrap)),
  }));
  try {
    for (let round = 0; round < warmUps + repeats; round++) {
      await cluster.traffic('round');
      const answers: (Scan | null)[] = [];
      for (const { who, loop } of rotated(loops, round)) {
        const sitsOut = round < warmUps - 1 || round >= warmUps + (bench.repeats ?? TOOL_REPEATS);
        if (who === 'kafka-consumer-groups' && sitsOut) continue;
        const work = (): Promise<Scan> => askLoop(bench, loop, 'scan');
        const answer = await (round < warmUps ? race.attempt(who, work) : race.time(who, work));
        answers.push(answer);
        if (answer) await untilAtRest(loop.pid);
      }
      assertSameCommits(answers);
    }
  } finally {
    await Promise.all(loops.map(({ loop }) => loop.stop()));
  }
}

async function countScan(bench: Bench, who: Contender): Promise<Traffic> {
  const { counter } = bench.cluster;
  const loop = startLineProcess(who, bench.programs.loop(who, counter.bootstrap));
  try {
    // Kafka's tool connects anew for each run, so its first is like any other.
    if (who !== 'kafka-consumer-groups') await askLoop(bench, loop, 'scan');
    await bench.cluster.traffic('round');
    counter.take();
    await askLoop(bench, loop, 'scan');
    return counter.take();
  } finally {
    await loop.stop();
  }
}

/** Long-lived processes. Commits move between rounds and stand still within one, so all must read the same. */
export async function measureWarm(bench: Bench): Promise<WarmResult> {
  const withTool = bench.size !== 'ten-times' || bench.repeats !== undefined;
  const contenders = CONTENDERS.filter((who) => withTool || who !== 'kafka-consumer-groups');
  const race = new Race(bench);
  bench.say('Timing warm scans');
  await timeScans(bench, race, contenders);
  bench.say('Counting requests');
  const traffic: WarmResult['traffic'] = {};
  for (const who of contenders)
    traffic[who] = (await race.attempt(who, () => countScan(bench, who))) ?? undefined;
  return { outcomes: race.outcomes, traffic };
}
