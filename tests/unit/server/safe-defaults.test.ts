import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '@/dev/kafka/ports';
import { assertSafeToListen, visitorSession } from '@/lib/auth/access';
import { resolveConfig } from '@/lib/config/config';
import { ROUTES } from '@/lib/server/routes';
import { configFile, runCli, startServer } from '@/tests/support/offsetscope';

const JSON_TYPE = { 'content-type': 'application/json' };

async function serve(args: string[] = []) {
  const server = await startServer(args);
  onTestFinished(async () => void (await server.stop()));
  /** Unlike fetch, this can set Host, and can announce a body without sending it. */
  const send = async (method: string, path: string, headers: Record<string, string> = {}) => {
    const outgoing = request(server.url + path, { method, headers, agent: false }).end();
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const body = (await json(response)) as { error?: { code: string } };
    return `${response.statusCode} ${body.error?.code ?? 'ok'}`;
  };
  return { ...server, send };
}

test('it listens on loopback, and stops cleanly on SIGTERM', async () => {
  const server = await serve();
  expect(new URL(server.url).hostname).toBe('127.0.0.1');
  expect(await server.stop()).toBe(0);
});

test('a host name that was not allowed is refused', async () => {
  const { send } = await serve(['--allowed-host', 'Offsets.example', '--allow-anonymous-readers']);
  const hosts = ['localhost:1', '[::1]:1', 'offsets.example', 'rebound.example', 'localhost.rebound.example'];
  expect(await Promise.all(hosts.map((host) => send('GET', '/api/v1/clusters', { host })))).toEqual([
    ...Array(3).fill('200 ok'),
    ...Array(2).fill('403 host-not-allowed'),
  ]);
});

test('a write must be JSON, from this site or from a script, and within the limit', async () => {
  const { send, url } = await serve();
  const post = (headers: Record<string, string>) => send('POST', '/api/v1/nothing', headers);
  expect(await post(JSON_TYPE)).toBe('404 unknown-route');
  expect(await post({ ...JSON_TYPE, origin: url })).toBe('404 unknown-route');
  for (const origin of ['https://elsewhere.example', 'http://127.0.0.1:1', 'null']) {
    expect(await post({ ...JSON_TYPE, origin })).toBe('403 foreign-origin');
  }
  expect(await post({ 'content-type': 'text/plain' })).toBe('403 json-required');
  expect(await post({ ...JSON_TYPE, 'content-length': String(32 * 1024 * 1024 + 1) })).toBe(
    '413 body-too-large',
  );
});

test('a body sent in chunks is read, up to the same limit', async () => {
  const { url } = await serve();
  const post = async (text: string) => {
    const body = new Blob([JSON.stringify({ text })]).stream();
    const init = { method: 'POST', headers: JSON_TYPE, body, duplex: 'half' };
    return (await (await fetch(`${url}/api/v1/explain`, init)).json()).error.code;
  };
  expect(await post('no table')).toBe('bad-paste');
  expect(await post('x'.repeat(32 * 1024 * 1024))).toBe('body-too-large');
});

describe('where others can reach it', () => {
  const settings = (server: object) => resolveConfig({ server }, 'test');
  const behindProxy = (server = {}) => [
    '--config',
    configFile({ server: { publicUrl: 'https://offsets.example', ...server } }),
  ];
  const pathOf = ({ path }: { path: string }) => path.replace(/\{\w+\}/g, 'x');

  test.each([
    ...['0.0.0.0', '::', '192.0.2.1', 'offsets.example'].map((host) => ({ host })),
    { publicUrl: 'https://offsets.example' },
    { publicUrl: 'http://localhost.example:8080' },
    { allowedHosts: ['localhost', 'offsets.example'] },
    { allowedHosts: ['notlocalhost'] },
    { allowedHosts: ['192.0.2.1'] },
    { publicUrl: 'http://localhost:8080', allowedHosts: ['offsets.example'] },
    { trustedProxies: ['127.0.0.1'] },
  ])('%j needs sign-in or anonymous readers', (server) => {
    expect(() => assertSafeToListen(settings(server))).toThrow(/--operator-token.*--allow-anonymous-readers/);
    expect(visitorSession(settings(server)).canRead).toBe(false);
    expect(visitorSession(settings({ ...server, allowAnonymousReaders: true }))).toMatchObject({
      user: null,
      canRead: true,
      canOperate: false,
      canSeeRecords: false,
    });
  });

  test.each([
    { host: '::1', publicUrl: 'http://[::1]:8080' },
    { host: 'localhost', allowedHosts: ['Offsets.localhost', '127.0.0.2', '[::1]'] },
  ])('%j names only this machine, and needs none', (server) => {
    assertSafeToListen(settings(server));
    expect(visitorSession(settings(server))).toMatchObject({ method: 'loopback', canOperate: true });
  });

  test.each([
    ['https://offsets.example', ['serve', '--port', '0', ...behindProxy()]],
    ['the allowed host a.example', ['serve', '--port', '0', '--allowed-host', 'a.example']],
    [
      'the allowed host b.example',
      ['config', 'check', '--config', configFile({ server: { allowedHosts: ['b.example'] } })],
    ],
  ])('it refuses to serve %s without sign-in', async (what, args) => {
    expect(await runCli(args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`serve ${what} without sign-in`),
    });
  });

  test('anonymous readers are refused by every route that operates', async () => {
    const port = await freePort();
    const server = await startServer(
      [...behindProxy({ allowAnonymousReaders: true }), '--port', String(port)],
      {
        waitForScan: false,
      },
    );
    onTestFinished(async () => void (await server.stop()));
    const operating = ROUTES.map(({ endpoint }) => endpoint).filter(({ access }) => access === 'operate');
    expect(operating.length).toBeGreaterThan(0);
    expect((await fetch(`http://127.0.0.1:${port}/api/v1/clusters`)).status).toBe(200);
    for (const endpoint of operating) {
      const init = { method: endpoint.method, headers: JSON_TYPE };
      expect((await fetch(`http://127.0.0.1:${port}${pathOf(endpoint)}`, init)).status, endpoint.path).toBe(
        403,
      );
    }
  });

  test('with an operator token, all but the public routes need it', async () => {
    const { send, link, url } = await serve(['--operator-token']);
    const answers = await Promise.all(
      ROUTES.map(async ({ endpoint }) => [
        endpoint.path,
        await send(endpoint.method, pathOf(endpoint), JSON_TYPE),
      ]),
    );
    expect(answers.filter(([, answer]) => answer !== '401 sign-in-required').map(([path]) => path)).toEqual([
      '/healthz',
      '/readyz',
      '/api/v1/session',
      '/api/v1/sign-in',
      '/api/v1/sign-in',
      '/api/v1/sign-out',
      '/api/v1/openapi.json',
    ]);

    const token = new URL(link).searchParams.get('token');
    const cookieFrom = async (address: string) =>
      (await fetch(address, { redirect: 'manual' })).headers.get('set-cookie');
    const cookie = (await cookieFrom(link))!;
    expect(cookie).toContain('HttpOnly');
    expect(await cookieFrom(`${url}/sign-in?token=wrong`)).toBeNull();
    expect(await send('GET', '/api/v1/clusters', { cookie: cookie.split(';')[0]! })).toBe('200 ok');
    expect(await send('GET', '/api/v1/clusters', { authorization: `Bearer ${token}` })).toBe('200 ok');
    expect(await send('GET', '/api/v1/clusters', { authorization: 'Bearer wrong' })).toBe(
      '401 sign-in-required',
    );
  });
});
