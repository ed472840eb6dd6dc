// A driver is a process that runs many consumers of one client, so that its start is paid for once. It speaks JSON lines.
// In: `{id, bootstrap, ...ConsumerOptions}` or `{id, stop}`. Out: `{version}` first, then `{id, ...ConsumerEvent}`.
// It ends when its input does.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { CACHE_DIR } from '../../../dev/kafka/jars';
import { RealConsumer, type ConsumerOptions } from './consumer';

export interface Driver {
  /** The client library's, as it reports it. */
  version(): Promise<string>;
  start(options: ConsumerOptions): Promise<RealConsumer>;
  /** Stops its consumers too. */
  close(): Promise<void>;
}

/** The cached folder that `build` fills from these sources. Built aside and renamed, so concurrent runs are safe. */
export async function cachedBuild(
  name: string,
  sources: readonly string[],
  build: (directory: string) => Promise<unknown>,
): Promise<string> {
  const hash = createHash('sha256');
  for (const source of sources) hash.update(await readFile(source));
  const target = join(CACHE_DIR, `${name}-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(target)) return target;
  await mkdir(CACHE_DIR, { recursive: true });
  const partial = await mkdtemp(`${target}.partial-`);
  try {
    await build(partial);
    await rename(partial, target).catch((error) => {
      if (!existsSync(target)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return target;
}

export async function requireProgram(program: string, args: string[], howToGet: string): Promise<void> {
  if ((await execa(program, args, { reject: false })).failed) {
    throw new Error(`These tests need \`${program}\`, which did not run. ${howToGet}`);
  }
}

/** Starts its process at first use. */
export class ProcessDriver implements Driver {
  private readonly consumers: RealConsumer[] = [];
  private running?: ReturnType<ProcessDriver['launch']>;

  constructor(
    private readonly bootstrap: string,
    private readonly command: () => Promise<[string, ...string[]]>,
  ) {}

  async version(): Promise<string> {
    return (await (this.running ??= this.launch())).version;
  }

  async start(options: ConsumerOptions): Promise<RealConsumer> {
    const { send } = await (this.running ??= this.launch());
    const id = this.consumers.length;
    const consumer = new RealConsumer(() => send({ id, stop: true }));
    this.consumers.push(consumer);
    send({ id, bootstrap: this.bootstrap, ...options });
    return consumer;
  }

  async close(): Promise<void> {
    await (await this.running)?.end();
  }

  private async launch() {
    const [program, ...args] = await this.command();
    const child = execa(program, args, { reject: false, buffer: { stdout: false } });
    const version = await new Promise<string>((resolve, reject) => {
      createInterface({ input: child.stdout }).on('line', (line) => {
        const { version, id, ...event } = JSON.parse(line);
        if (version === undefined) this.consumers[id]!.record(event);
        else resolve(version);
      });
      void child.then(({ stderr, shortMessage }) => {
        const crashed = `The consumer driver ended. ${shortMessage ?? ''}\n${stderr.slice(-4000)}`;
        for (const consumer of this.consumers) consumer.record({ crashed, stopped: true });
        reject(new Error(crashed));
      });
    });
    const send = (request: object) => void child.stdin.write(`${JSON.stringify(request)}\n`);
    const end = async () => {
      child.stdin.end();
      await child;
    };
    return { version, send, end };
  }
}
