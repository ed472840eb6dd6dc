import type { TestProject } from 'vitest/node';
import { startKafka } from '../../dev/kafka/cluster';

declare module 'vitest' {
  export interface ProvidedContext {
    /** `host:port` of the broker that the test files share: `inject('bootstrap')`. */
    bootstrap: string;
  }
}

/** Starts one broker for the whole run, unless OFFSETSCOPE_TEST_BROKER names one. Later projects find it there too. */
export default async function setup(project: TestProject) {
  const running = process.env.OFFSETSCOPE_TEST_BROKER;
  if (running) return project.provide('bootstrap', running);

  const kafka = await startKafka({ heapMb: 1024, onProgress: console.error });
  process.env.OFFSETSCOPE_TEST_BROKER = kafka.bootstrap;
  project.provide('bootstrap', kafka.bootstrap);
  return async () => {
    delete process.env.OFFSETSCOPE_TEST_BROKER;
    await kafka.stop();
  };
}
