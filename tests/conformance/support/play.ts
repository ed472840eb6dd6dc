import type { PartitionProgress, RealConsumer } from '../../support/consumers/consumer';
import { eventually } from '../../support/kafka';
import { askForecasts, topicsOf, type ForecastJson } from './product';
import type { Run } from './runs';
import type { Scene } from './scenes';
import { old, recent, type State } from './states';

const PATIENCE_MS = 90_000;

/** One consumer on one state: the first offset that it reads, the name of its error, or `stalls`. */
export interface Cell {
  run: Run;
  state: State;
  forecast: ForecastJson | undefined;
  expected: string;
  observed: string;
}

const nameOf = ({ topic, partition }: State) => `${topic}-${partition}`;

/**
 * Asks for the forecasts and starts the consumers. Once they have chosen where to start, it appends an old record
 * and a recent one to each partition, so that even a consumer at the end has a first offset to show.
 */
export async function play(scene: Scene): Promise<Cell[]> {
  const { kafka, states, runs } = scene;
  const forecasts = await askForecasts(scene);
  const clients = new Set(runs.map(({ tested }) => tested));
  const drivers = new Map([...clients].map((tested) => [tested, tested.driver(kafka.bootstrap)]));
  try {
    const subscription = scene.pattern ? { pattern: scene.pattern } : { topics: topicsOf(scene) };
    const consumers = await Promise.all(
      runs.map(({ tested, group, settings }) =>
        drivers.get(tested)!.start({ group, ...subscription, ...settings, ...tested.options }),
      ),
    );
    await Promise.all(consumers.map((consumer) => consumer.joined()));
    const trials = runs.flatMap((run, index) =>
      states.map((state) => trial(run, state, consumers[index]!, forecasts.get(run)![nameOf(state)])),
    );
    // Where the forecast is wrong the wait may run out, and the comparison then says how.
    const untilAll = (done: (trial: Trial) => boolean) =>
      eventually(() => trials.every(done), PATIENCE_MS).catch(() => undefined);

    await untilAll(hasStarted);
    const probes = new Map(
      await Promise.all(states.map(async (state) => [state, await probe(scene, state)] as const)),
    );
    await untilAll(({ progress, forecast }) => hasShown(progress()) || forecast?.stalled === true);
    return trials.map(({ run, state, forecast, progress }) => ({
      run,
      state,
      forecast,
      expected: expectation(forecast, state, probes.get(state)!),
      observed: observation(progress()),
    }));
  } finally {
    await Promise.all([...drivers.values()].map((driver) => driver.close()));
  }
}

type Trial = ReturnType<typeof trial>;

function trial(run: Run, state: State, consumer: RealConsumer, forecast: ForecastJson | undefined) {
  return {
    run,
    state,
    forecast,
    progress: (): Partial<PartitionProgress> => consumer.progress[nameOf(state)] ?? {},
  };
}

function hasShown({ first, error }: Partial<PartitionProgress>): boolean {
  return first !== undefined || error !== undefined;
}

function hasStarted({ progress, forecast }: Trial): boolean {
  const { idle = false, waiting = false } = progress();
  return hasShown(progress()) || idle || (waiting && forecast?.action === 'wait');
}

/** Gives the offset of the old record; the recent one follows it. */
async function probe({ kafka }: Scene, { topic, partition, release }: State): Promise<number> {
  await release?.();
  const { lastStable } = (await kafka.logOffsets(topic))[partition]!;
  await kafka.produce(topic, 2, {
    partition,
    key: (i) => `probe ${i}`,
    timestamp: (i) => (i === 0 ? old() : recent()),
  });
  return Number(lastStable);
}

function expectation(
  forecast: ForecastJson | undefined,
  { records, firstRecent, release }: State,
  probe: number,
): string {
  switch (forecast?.action) {
    case 'resume':
    case 'reset':
      return String([...records, probe].find((offset) => offset >= Number(forecast.startsAt)));
    case 'wait':
      // A transaction's marker bears the time of its commit, so it ends the wait just before the old record.
      return forecast.stalled ? 'stalls' : String(firstRecent ?? (release ? probe : probe + 1));
    case 'fail':
      return forecast.error!;
    default:
      return 'unknown';
  }
}

function observation({ first, error, waiting, idle }: Partial<PartitionProgress>): string {
  return error ?? first?.toString() ?? (waiting && !idle ? 'stalls' : 'nothing');
}
