import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { configFile } from '../../support/offsetscope';
import { commitsAt } from '../cluster/layout';
import { withKminion, type Exporter } from '../peers/kminion';
import { cpuMs, untilAtRest } from '../processes';
import { assertSameScrapes } from '../scraped-commits';
import { spreadOf, type Spread } from '../statistics';
import type { Bench } from './bench';
import { withServer, type Server } from './server';
import { INTERVAL_MS } from './turn';

const [WARM_UPS, REPEATS, SPARE_ROUNDS] = [1, 5, 3];
/** The names of kafka_exporter, beside offsetscope's own. */
const ONE_EXPORTER = { metrics: { kafkaExporter: true, kafkaLagExporter: false } };

export interface ScrapeCost {
  /** From the request to the last byte. */
  ms: Spread;
  /** All that the process used in a round: for offsetscope, a turn and a scrape. */
  cpuMs: Spread;
  bytesSent: number;
  bytesOfText: number;
}

export type ScrapeResult = Record<'offsetscope' | 'kminion', ScrapeCost>;

interface Scrape {
  ms: number;
  cpuMs: number;
  gzipped: boolean;
  body: Buffer;
}

/** Accepts gzip, as Prometheus does. `fetch` would unpack the body while it is being timed. */
async function scrape({ url, pid }: Exporter, cpuBefore: number, timeoutMs: number): Promise<Scrape> {
  const began = performance.now();
  const options = {
    agent: false,
    headers: { 'accept-encoding': 'gzip' },
    signal: AbortSignal.timeout(timeoutMs),
  };
  const [response] = (await once(get(`${url}/metrics`, options), 'response')) as [IncomingMessage];
  const body = await buffer(response);
  const ms = performance.now() - began;
  if (response.statusCode !== 200) throw new Error(`${url}/metrics answered ${response.statusCode}.`);
  await untilAtRest(pid);
  const gzipped = response.headers['content-encoding'] === 'gzip';
  return { ms, cpuMs: cpuMs(pid) - cpuBefore, gzipped, body };
}

function textOf({ body, gzipped }: Scrape): Buffer {
  return gzipped ? gunzipSync(body) : body;
}

function costOf(scrapes: readonly Scrape[]): ScrapeCost {
  const last = scrapes.at(-1)!;
  return {
    ms: spreadOf(scrapes.map(({ ms }) => ms)),
    cpuMs: spreadOf(scrapes.map((each) => each.cpuMs)),
    bytesSent: last.body.length,
    bytesOfText: textOf(last).length,
  };
}

async function timeRounds(bench: Bench, server: Server, kminion: Exporter): Promise<ScrapeResult> {
  const { cluster, size, repeats = REPEATS, timeoutMs } = bench;
  const scrapeKminion = (): Promise<Scrape> => scrape(kminion, cpuMs(kminion.pid), timeoutMs);
  const assertSame = (our: Scrape, their: Scrape): void =>
    assertSameScrapes(textOf(our).toString(), textOf(their).toString(), commitsAt(size));

  let lastScan = await server.scanAfter(null);
  const nextTurnAt = (): number => Date.parse(lastScan) + INTERVAL_MS;
  const first = await scrape(server, 0, timeoutMs);
  // The server is suspended outside its own share of a round. It then neither reads commits while they
  // move, nor takes a core from kminion.
  process.kill(server.pid, 'SIGSTOP');
  let betweenTurns = Date.now() < nextTurnAt();
  assertSame(first, await scrapeKminion());

  const [ours, theirs]: [Scrape[], Scrape[]] = [[], []];
  for (let round = 0; ours.length < repeats; round++) {
    if (round === WARM_UPS + repeats + SPARE_ROUNDS)
      throw new Error(`A turn and a scrape do not fit into the interval of ${INTERVAL_MS / 1000} s.`);
    await cluster.traffic('round-of-all');
    const their = await scrapeKminion();
    await sleep(Math.max(nextTurnAt() - Date.now(), 0));

    const cpuBefore = cpuMs(server.pid);
    process.kill(server.pid, 'SIGCONT');
    // Asking whether the turn is over costs the server CPU, so first wait from outside.
    await untilAtRest(server.pid);
    lastScan = await server.scanAfter(lastScan);
    await untilAtRest(server.pid);
    const our = await scrape(server, cpuBefore, timeoutMs);
    process.kill(server.pid, 'SIGSTOP');

    // A round counts only if it holds exactly one turn.
    const beganBetweenTurns = betweenTurns;
    betweenTurns = Date.now() < nextTurnAt();
    if (round < WARM_UPS || !beganBetweenTurns || !betweenTurns) continue;
    assertSame(our, their);
    ours.push(our);
    theirs.push(their);
  }
  return { offsetscope: costOf(ours), kminion: costOf(theirs) };
}

/** The real server beside kminion. Every commit moves before each round, and both must export the same. */
export async function measureScrape(bench: Bench, kminionBinary: string): Promise<ScrapeResult> {
  bench.say('Timing scrapes beside kminion');
  const { bootstrap } = bench.cluster;
  const config = configFile({
    clusters: [{ name: 'default', bootstrapServers: [bootstrap] }],
    ...ONE_EXPORTER,
  });
  return withKminion(kminionBinary, bootstrap, (kminion) =>
    withServer(null, (server) => timeRounds(bench, server, kminion), ['--config', config]),
  );
}
