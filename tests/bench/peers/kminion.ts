import { execa } from 'execa';
import { freePort, LOOPBACK } from '@/dev/kafka/ports';
import { eventually } from '../../support/kafka';

export interface Exporter {
  url: string;
  pid: number;
}

/** kminion with its default settings, with which it asks the broker afresh at each scrape. */
export async function withKminion<Result>(
  binary: string,
  bootstrap: string,
  use: (kminion: Exporter) => Promise<Result>,
): Promise<Result> {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const child = execa(binary, {
    // It takes any variable for a setting, and would listen on every address.
    extendEnv: false,
    env: { KAFKA_BROKERS: bootstrap, EXPORTER_HOST: LOOPBACK, EXPORTER_PORT: `${port}` },
    all: true,
    reject: false,
  });
  const ended = child.then(({ shortMessage, all }) => {
    throw new Error(`kminion ended. ${shortMessage} ${all?.slice(-1000)}`);
  });
  try {
    await Promise.race([eventually(() => fetch(`${url}/ready`)), ended]);
    return await use({ url, pid: child.pid! });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
}
