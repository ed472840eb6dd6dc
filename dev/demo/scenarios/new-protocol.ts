import { once } from 'node:events';
import { execa } from 'execa';
import { kafkaToolArguments } from '../../kafka/tools';
import type { Scenario } from './scenario';

const GROUP = 'shipment-tracker';

/** Kafka's own Java consumer on the KIP-848 protocol, which kafkajs does not speak. */
export const newProtocol: Scenario = {
  profiles: [{ groups: GROUP, policy: 'earliest', client: 'java', commits: 'auto', owner: 'logistics' }],
  async start({ bootstrap, hasJava }) {
    // docker-compose.yml runs this same consumer from the Kafka image.
    if (!hasJava) return;
    const properties = ['group.protocol=consumer', `client.id=${GROUP}-1`, 'auto.commit.interval.ms=2000'];
    const args = await kafkaToolArguments('console-consumer', [
      ...['--bootstrap-server', bootstrap, '--topic', 'shipments', '--group', GROUP, '--from-beginning'],
      ...properties.flatMap((property) => ['--command-property', property]),
    ]);
    const consumer = execa('java', args, {
      buffer: false,
      stdin: 'ignore',
      stderr: 'ignore',
      killSignal: 'SIGKILL',
    });
    const firstRecord = once(consumer.stdout.resume(), 'data');
    await Promise.race([firstRecord, consumer]);
  },
};
