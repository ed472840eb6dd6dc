import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { missingPrerequisites, startKafka } from '@/dev/kafka/cluster';
import { scratchDir, scratchFile } from '../support/offsetscope';

afterEach(() => vi.unstubAllEnvs());

it('says what to install when there is no Java', async () => {
  vi.stubEnv('PATH', scratchDir());
  await expect(startKafka()).rejects.toThrow(
    /needs Java 17 or later and Maven, but `java` was not found.*apt install/,
  );
});

it('names a Java that is too old, and Maven while there are jars to download', async () => {
  const java = scratchFile('java', '#!/bin/sh\necho \'java version "1.8.0_402"\' >&2\n');
  chmodSync(java, 0o755);
  vi.stubEnv('PATH', dirname(java));
  expect(await missingPrerequisites('0.0.0')).toContain('`java` is version 8 and `mvn` did not run');
});
