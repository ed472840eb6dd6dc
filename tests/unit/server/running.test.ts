import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '@/dev/kafka/ports';
import { version } from '@/package.json';
import { configFile, logEntries, runCli, scratchFile, startServer } from '@/tests/support/offsetscope';

const JSON_TYPE = { 'content-type': 'application/json' };

/** A request is logged when its answer ends, which is later than its headers. */
const ask = async (url: string, init?: RequestInit) => (await fetch(url, init)).text();

async function serve(args: string[], env: Record<string, string> = {}) {
  const server = await startServer(args, { env, waitForScan: false });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe('the log', () => {
  test('has the start, writes, failures and the stop, and no token, query or body', async () => {
    const { url, link, log, stop } = await serve(['--operator-token']);
    const token = new URL(link).searchParams.get('token')!;
    const headers = { ...JSON_TYPE, authorization: `Bearer ${token}` };
    const text = [
      'GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID',
      'private-group orders 0 5 9 4 - - -',
    ].join('\n');
    await ask(link, { redirect: 'manual' });
    await ask(`${url}/api/v1/clusters`, { headers });
    await ask(`${url}/api/v1/clusters?q=private-query`, {
      headers: { authorization: 'Bearer private-guess' },
    });
    await ask(`${url}/api/v1/explain`, { method: 'POST', headers, body: JSON.stringify({ text }) });
    await stop();

    const entries = logEntries(log());
    expect(entries[0]).toMatchObject({ severity: 'INFO', level: 30, url, version });
    expect(entries[0].time).toMatch(/^\d{4}-.*Z$/);
    expect(/offsetscope is at (\S+)/.exec(log())?.[1]).toBe(url);
    expect(entries.filter(({ msg }) => msg === 'request')).toMatchObject([
      { severity: 'WARN', method: 'GET', path: '/api/v1/clusters', status: 401, code: expect.any(String) },
      { severity: 'INFO', method: 'POST', path: '/api/v1/explain', status: 200, user: 'operator (token)' },
    ]);
    expect(entries.slice(-2).map(({ msg }) => msg)).toEqual(['stopping', 'stopped']);
    expect(log()).not.toMatch(new RegExp(`${token}|private`));
  });

  test.each([
    ['the file', 'debug', [], {}, ['INFO', 'DEBUG', 'WARN', 'INFO', 'INFO']],
    ['the variable', 'debug', [], { OFFSETSCOPE_LOG_LEVEL: 'warn' }, ['WARN']],
    ['the flag', 'debug', ['--log-level', 'error'], { OFFSETSCOPE_LOG_LEVEL: 'warn' }, []],
  ])('takes its level from %s', async (_, logLevel, flags, env, severities) => {
    const { url, log, stop } = await serve(['--config', configFile({ logLevel }), ...flags], env);
    await ask(`${url}/healthz`);
    await ask(`${url}/api/v1/nothing`);
    await stop();
    expect(logEntries(log()).map(({ severity }) => severity)).toEqual(severities);
  });

  test('holds a refusal to start', async () => {
    const { exitCode, stderr } = await runCli(['serve', '--config', configFile({ intervall: '1s' })]);
    expect(exitCode).toBe(2);
    expect(logEntries(stderr)).toMatchObject([
      { severity: 'ERROR', msg: expect.stringContaining('Did you mean "interval"?') },
    ]);
  });

  test("holds what libraries print, Node's warnings and a crash", async () => {
    const noise = `process.on('SIGUSR2', () => {
      console.error('two\\nlines');
      process.emitWarning('deprecated');
      setTimeout(() => Promise.reject(Object.assign(new Error('broken'), { password: 'private' })), 0);
    });`;
    const { stop, log } = await serve([], { NODE_OPTIONS: `--import=${scratchFile('noise.mjs', noise)}` });
    expect(await stop('SIGUSR2')).toBe(1);
    expect(logEntries(log()).slice(1)).toMatchObject([
      { severity: 'WARN', msg: 'two\nlines' },
      { severity: 'WARN', msg: expect.stringContaining('deprecated') },
      { severity: 'FATAL', msg: 'crashed', err: { message: 'broken' } },
    ]);
    expect(log()).not.toContain('private');
  });

  test('is text on request, with the address on stderr', async () => {
    const { url, log, stop } = await serve(['--log-format', 'text']);
    await ask(`${url}/api/v1/nothing`);
    await stop();
    expect(log().split('\n').slice(0, 2)).toEqual([
      `offsetscope is at ${url}`,
      expect.stringMatching(/^\S+Z WARN request method="GET" path="\/api\/v1\/nothing" status=404 /),
    ]);
  });
});

test.each([
  ['https://offsets.example', 'max-age=31536000'],
  ['http://offsets.example', null],
])('answers and refusals carry the security headers, and behind %s HSTS is %s', async (publicUrl, hsts) => {
  const port = await freePort();
  await serve(['--config', configFile({ server: { publicUrl } }), '--operator-token', '--port', `${port}`]);
  for (const path of ['/healthz', '/api/v1/clusters', '/api/v1/nothing']) {
    const { headers } = await fetch(`http://127.0.0.1:${port}${path}`);
    expect(Object.fromEntries(headers), path).toMatchObject({
      'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
      'cache-control': 'no-store',
    });
    expect(headers.get('strict-transport-security')).toBe(hsts);
  }
});

test('a connection that has sent nothing, as browsers keep, does not hold up a stop', async () => {
  const { url, log, stop } = await serve([]);
  const spare = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  await once(spare, 'connect');
  await ask(`${url}/healthz`);
  expect(await stop()).toBe(0);
  expect(logEntries(log()).at(-1).msg).toBe('stopped');
});
