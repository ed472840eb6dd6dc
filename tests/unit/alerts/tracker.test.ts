import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Condition, Observation } from '@/lib/alerts/conditions';
import { payload } from '@/lib/alerts/payloads';
import { track, trackerState } from '@/lib/alerts/tracker';
import type { Receiver } from '@/lib/config/alerts';

const SCAN_MS = 10_000;

const warning: Condition = {
  ...{ cluster: 'shop', group: 'etl', kind: 'stalled', severity: 'warning', since: null, silenced: false },
  ...{ owner: 'data', runbook: null, label: 'Stalled', message: 'etl is stalled.', detail: '' },
};

const seeing = (...conditions: Condition[]): Observation => ({ conditions, sees: () => true });

/** One letter a scan: `w`arning, `c`ritical, `i`nfo, `h`eld, a `n`ew occurrence, `.` nothing, `?` could not tell. */
const SCANS: Record<string, Observation> = {
  w: seeing(warning),
  c: seeing({ ...warning, severity: 'critical' }),
  i: seeing({ ...warning, severity: 'info' }),
  h: seeing({ ...warning, silenced: true }),
  n: seeing({ ...warning, since: '2026-03-04T09:00:00.000Z' }),
  '.': seeing(),
  '?': { conditions: [], sees: () => false },
};

function receiver(name: string, rest: Partial<Receiver> = {}): Receiver {
  return { name, type: 'webhook', url: 'http://127.0.0.1:1', severity: 'warning', ...rest };
}

/** Opens at the third scan in a row, and clears at the fourth without it. */
function run(scans: string, receivers = [receiver('hook')]) {
  let state = trackerState([]);
  return [...scans].flatMap((scan, index) => {
    const step = track(
      state,
      SCANS[scan]!,
      { openAfter: 20_000, clearAfter: 30_000, receivers },
      index * SCAN_MS,
    );
    state = step.state;
    return step.deliveries.map((delivery) => ({ ...delivery, index }));
  });
}

test.each([
  ['a blip raises nothing', 'ww.ww.ww', []],
  ['a lasting finding opens once and clears once', 'wwwww......', ['2 open warning', '8 cleared warning']],
  ['one that comes and goes is one alert', 'www...w...w...w', ['2 open warning']],
  ['a blind scan clears nothing', 'www??????????', ['2 open warning']],
  ['getting worse is told, getting milder is not', 'wwwcccwwwccc', ['2 open warning', '5 open critical']],
  ['falling to a note clears it', 'wwwiiiiii', ['2 open warning', '6 cleared warning']],
  ['a silenced finding is told when the hold ends', 'hhhhhw', ['5 open warning']],
  ['one that nobody was told of clears in silence', 'hhhh......', []],
  ['one silenced after opening still clears', 'wwwhh....', ['2 open warning', '8 cleared warning']],
  ['a new occurrence is a new alert', 'wwwnnn', ['2 open warning', '5 open warning']],
])('%s', (_, scans, expected) => {
  const told = run(scans).map(
    ({ index, alert }) => `${index} ${alert.clearedAt ? 'cleared' : 'open'} ${alert.severity}`,
  );
  expect(told).toEqual(expected);
});

test('receivers are chosen by severity, owner and cluster', () => {
  const receivers = [
    receiver('all'),
    receiver('pager', { severity: 'critical' }),
    receiver('data', { owners: ['data'] }),
    receiver('unowned', { owners: [null] }),
    receiver('elsewhere', { clusters: ['lab'] }),
  ];
  expect(run('www', receivers).map((delivery) => delivery.receiver)).toEqual(['all', 'data']);
});

test('whatever the scans, each opening that is told is cleared exactly once, and after it', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'wwcchin.?'), maxLength: 60, size: 'max' }), (scans) => {
      const deliveries = run(`${scans}....`);
      for (const id of new Set(deliveries.map(({ alert }) => alert.id))) {
        const own = deliveries.filter(({ alert }) => alert.id === id);
        expect(own.map(({ alert }) => alert.clearedAt !== null)).toEqual([false, true]);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a group's id cannot mention a channel or forge a link in Slack, and a flood is one message", () => {
  const group = '<!channel> <https://elsewhere.example|here>';
  const alert = { ...run('www')[0]!.alert, group, message: `${group} is stalled.` };
  const { text, blocks } = payload('slack', Array(100).fill(alert), 'http://127.0.0.1:3000', 0) as {
    text: string;
    blocks: { text?: { type: string; text: string }; elements?: { text: string }[] }[];
  };
  expect(text).not.toContain('<');
  expect(blocks[0]!.text).toMatchObject({ type: 'plain_text', text: expect.stringContaining(group) });
  expect(blocks[1]!.elements![0]!.text).toMatch(
    /^<http:\/\/127\.0\.0\.1:3000\/group\?[^<>|]+\|Open in offsetscope>$/,
  );
  expect(blocks.length).toBeLessThanOrEqual(50);
  expect(blocks.at(-1)!.text!.text).toBe('And 90 more alerts.');
});
