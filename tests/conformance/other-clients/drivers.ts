import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cachedBuild, ProcessDriver, requireProgram } from '../../support/consumers/driver';

const PYTHON_SOURCES = join(import.meta.dirname, 'librdkafka');
const GO_SOURCES = join(import.meta.dirname, 'go');

export function librdkafkaDriver(bootstrap: string) {
  return new ProcessDriver(bootstrap, async () => {
    const requirements = join(PYTHON_SOURCES, 'requirements.txt');
    const venv = await cachedBuild('librdkafka', [requirements], async (directory) => {
      const howToGet =
        'Install Python 3 with its venv module: `sudo apt install python3-venv`, `brew install python`.';
      await requireProgram('python3', ['-c', 'import ensurepip, venv'], howToGet);
      await execa('python3', ['-m', 'venv', directory]);
      await execa(join(directory, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', '-r', requirements]);
    });
    return [join(venv, 'bin', 'python'), join(PYTHON_SOURCES, 'driver.py')];
  });
}

let goBuild: Promise<string> | undefined;

function buildGo(): Promise<string> {
  const sources = readdirSync(GO_SOURCES).map((name) => join(GO_SOURCES, name));
  return cachedBuild('go-consumers', sources, async (directory) => {
    await requireProgram('go', ['version'], 'Install Go from https://go.dev/dl or with `brew install go`.');
    await execa('go', ['build', '-buildvcs=false', '-o', join(directory, 'driver'), '.'], {
      cwd: GO_SOURCES,
      env: { CGO_ENABLED: '0' },
    });
  });
}

export function goDriver(client: 'franz-go' | 'sarama') {
  return (bootstrap: string) =>
    new ProcessDriver(bootstrap, async () => [join(await (goBuild ??= buildGo()), 'driver'), client]);
}
