import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from './support/fixtures';

const PAGES = readdirSync('app', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('page.tsx'))
  .map((file) => `/${dirname(file).replace(/^\.$/, '')}`);

test('every page has a policy with a nonce of its own, and asks no other host for anything', async ({
  page,
  server,
}) => {
  const origins = new Set<string>();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  const nonces = new Set<string>();
  const paths = [...PAGES, '/no-such-page'];
  for (const path of paths) {
    const headers = (await page.goto(path))!.headers();
    const [, nonce] = /'nonce-([\w+/=]{22,})'/.exec(headers['content-security-policy']!)!;
    nonces.add(nonce!);
    expect(headers['content-security-policy']!.replaceAll(nonce!, 'N').split('; '), path).toEqual([
      "default-src 'self'",
      "script-src 'self' 'nonce-N'",
      "style-src 'self' 'nonce-N'",
      "style-src-attr 'unsafe-inline'",
      "img-src 'self' data:",
      "object-src 'none'",
      "base-uri 'none'",
      "form-action 'self'",
      "frame-ancestors 'none'",
    ]);
    expect(headers, path).toMatchObject({ 'x-frame-options': 'DENY', 'x-content-type-options': 'nosniff' });
  }
  expect(PAGES).toContain('/audit');
  expect(nonces.size).toBe(paths.length);
  expect([...origins]).toEqual([server.url]);
});

test('built files are sent compressed or plain, to be kept, and no others', async ({ request }) => {
  const [script] = /\/_next\/static\/[^"]+\.js/.exec(await (await request.get('/audit')).text())!;
  const built = readFileSync(script.replace('/_next', '.next'), 'utf8');
  for (const encoding of ['gzip', 'identity']) {
    const answer = await request.get(script, { headers: { 'accept-encoding': encoding } });
    expect(await answer.text()).toBe(built);
    expect(answer.headers()['content-encoding'] ?? 'identity').toBe(encoding);
    expect(answer.headers()).toMatchObject({
      'content-type': expect.stringContaining('/javascript'),
      'cache-control': 'public, max-age=31536000, immutable',
      'x-content-type-options': 'nosniff',
    });
  }
  expect((await request.get('/_next/static/chunks/missing.js')).status()).toBe(404);
});

test('markup that got into a page would neither run nor restyle it', async ({ context }) => {
  // The fixture's page fails a test on any violation, and here they are meant.
  const page = await context.newPage();
  await page.goto('/audit');
  const blocked = await page.evaluate(
    () =>
      new Promise<string[]>((resolve) => {
        const directives: string[] = [];
        document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
          if (directives.push(effectiveDirective) === 2) resolve(directives.sort());
        });
        const markup = '<style>body { display: none }</style><img src="data:," onerror="document.title = 1">';
        document.body.insertAdjacentHTML('beforeend', markup);
      }),
  );
  expect(blocked).toEqual(['script-src-attr', 'style-src-elem']);
  await expect(page.getByRole('main')).toBeVisible();
  await expect(page).toHaveTitle(/offsetscope/);
});
