import { defineConfig } from 'vitest/config';

/** A suite whose files share one real broker, each with topics and groups of its own. */
const onKafka = (name: string, include: string) => ({
  extends: true as const,
  test: {
    name,
    include: [include],
    globalSetup: ['tests/support/global-setup.ts'],
    testTimeout: 180_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    maxWorkers: 2,
    env: { KAFKAJS_NO_PARTITIONER_WARNING: '1', NEXT_TELEMETRY_DISABLED: '1' },
    projects: [
      { extends: true, test: { name: 'unit', include: ['tests/unit/**/*.test.ts'], testTimeout: 60_000 } },
      onKafka('kafka', 'tests/kafka/**/*.test.ts'),
      onKafka('conformance', 'tests/conformance/*.test.ts'),
      onKafka('other-clients', 'tests/conformance/other-clients/*.test.ts'),
      onKafka('services', 'tests/services/**/*.test.ts'),
    ],
  },
});
