import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '@/lib/text/time';

test.each([
  ['10s', 10_000],
  ['500ms', 500],
  ['15m', 900_000],
  ['1h 30m', 5_400_000],
  ['1.5h', 5_400_000],
  [' 7 Days ', 604_800_000],
  ['2 min 5 sec', 125_000],
  ['0s', 0],
  ['PT90M', 5_400_000],
  ['p1dt0.5s', 86_400_500],
])('%j is %i ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '10', '-5s', 'P', 'PT', 'P1DT', 'P1M', 'P1Y', '1 2s', '1,5h', '5s 1h', 'soon'])(
  '%j is not a duration',
  (text) => {
    expect(parseDuration(text)).toBeNull();
  },
);

test.each([
  [0, '0 s'],
  [999, 'under 1 s'],
  [19_080_000, '5 h 18 m'],
  [604_800_000, '7 d'],
  [86_459_000, '1 d'],
])('%i ms reads as %j', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test('a duration as shown can be typed back, and is never longer than it was', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1000, max: 2 ** 40 }), (ms) => {
      const typedBack = parseDuration(formatDuration(ms))!;
      expect(typedBack).toBeLessThanOrEqual(ms);
      expect(typedBack).toBeGreaterThan(ms / 2);
    }),
    { seed: 1 },
  );
});
