import { Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '@/lib/errors';
import { startKafka } from './cluster';

function parsePort(text: string): number {
  const port = Number(text);
  if (!/^\d+$/.test(text) || port < 1 || port > 65_533)
    throw new InvalidArgumentError('Give a port from 1 to 65533.');
  return port;
}

const { port, brokers } = new Command('npm run kafka --')
  .description('Runs a throwaway, empty Apache Kafka on 127.0.0.1 until interrupted.')
  .option('--port <port>', 'port of the first broker; the others take the next ones', parsePort, 9092)
  .addOption(new Option('--brokers <count>', 'number of brokers').choices(['1', '3']).default('1'))
  .parse()
  .opts<{ port: number; brokers: '1' | '3' }>();

try {
  const kafka = await startKafka({
    port,
    brokers: brokers === '3' ? 3 : 1,
    heapMb: 1024,
    onProgress: console.error,
  });
  console.log(`Kafka is ready on ${kafka.bootstrap}`);
  console.error('Press Ctrl+C to stop it and delete its data.');
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
