import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, INTERVAL, MINUTE, SECOND, Simulation, type SimLog } from '../../support/simulation';

const RETENTION_MS = 30 * HOUR;

function retain(log: SimLog, now: number) {
  log.start = log.batches[log.firstIndex(({ time }) => time >= now - RETENTION_MS)]?.base ?? log.end;
}

describe.each([
  ['Read', true],
  ['Describe alone', false],
])('two days of healthy traffic, with %s', (_rights, mayFetch) => {
  it('raise no finding', async () => {
    const sim = new Simulation();
    sim.mayFetch = mayFetch;
    const dice = fc.sample(fc.nat(999), { seed: 5, numRuns: 10_007, unbiased: true });
    let thrown = 0;
    const roll = () => dice[thrown++ % dice.length]! / 1000;
    const topic = (name: string) => sim.topic(name, 1, { ms: RETENTION_MS })[0];
    const [bursts, quiet, payments, steady] = [
      topic('bursts'),
      topic('quiet'),
      topic('payments'),
      topic('steady'),
    ];
    const live = (id: string, name: string) => sim.group(id, { [name]: [0] }, { members: [`${id}-1`] });
    const [bursty, idle, transactional] = [
      live('bursty', 'bursts'),
      live('idle', 'quiet'),
      live('eos', 'payments'),
    ];
    const [minutely, deployed] = [live('commits-each-minute', 'steady'), live('deployed-daily', 'steady')];
    const nightly = sim.group('nightly', { steady: [1] }, { profile: { maxDowntimeMs: 25 * HOUR } });
    const flink = sim.group('flink', { steady: [1] }, { state: { protocolType: '' } });
    steady.append(1, sim.now);
    let toRead = 0;

    const changes = await sim.run(2 * DAY, (elapsed) => {
      const { now } = sim;
      // What one scan sees arrive, the next sees read, at up to 3,000 records a second.
      bursty.commits.bursts = [Math.min(bursts.end, bursty.commits.bursts![0]! + 30_000)];
      bursts.append(roll() < 0.003 ? Math.floor(roll() * 400_000) : Math.floor(roll() * 20), now - SECOND);

      idle.commits.quiet = [quiet.end];
      if (elapsed % (36 * HOUR) === 2 * HOUR) quiet.append(1, now - SECOND);

      // It commits the last record + 1, so a marker always trails; nothing is written for 20 hours a day.
      transactional.commits.payments = [toRead];
      if (elapsed % DAY < 4 * HOUR && roll() < 0.5) {
        payments.append(1 + Math.floor(roll() * 9), now - 2 * SECOND);
        toRead = payments.end;
        payments.append(1, now - SECOND, true);
      }

      steady.append(5000, now - SECOND);
      if (elapsed % MINUTE === 0) minutely.commits.steady = [steady.end];
      if (elapsed % (5 * MINUTE) === 0) flink.commits.steady = [steady.end];

      // Twelve members are replaced, one every 20 s, and little is read meanwhile.
      const deploying = elapsed % DAY >= 10 * HOUR && elapsed % DAY < 10 * HOUR + 4 * MINUTE;
      if (deploying && elapsed % (2 * INTERVAL) === 0) deployed.members = [`pod-${elapsed}`];
      if (!deploying) deployed.commits.steady = [steady.end - 100];

      const running = elapsed % DAY >= 23 * HOUR && elapsed % DAY < 23 * HOUR + 5 * MINUTE;
      nightly.members = running ? [`job-${Math.floor(elapsed / DAY)}`] : [];
      if (running && elapsed % DAY > 23 * HOUR + MINUTE) nightly.commits.steady = [steady.end];

      for (const log of [bursts, quiet, payments, steady]) retain(log, now);
    });

    expect(changes).toEqual([]);
    expect(steady.start).toBeGreaterThan(0);
    expect(sim.clocks('idle').oldestUnread).toEqual({ ms: 0, minMs: 0, maxMs: 0 });
    expect(sim.clocks('eos').oldestUnread?.minMs).toBe(0);
  }, 600_000);
});
