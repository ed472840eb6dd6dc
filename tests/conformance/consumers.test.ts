import { JavaConsumers } from '../support/consumers/java';
import { KafkajsDriver } from './support/kafkajs-driver';
import type { TestedClient } from './support/runs';
import { BY_DURATION } from './support/states';
import { conformanceSuite } from './support/suite';

const java = (title: string, protocol: 'classic' | 'consumer'): TestedClient => ({
  title,
  client: 'java',
  driver: (bootstrap) => new JavaConsumers(bootstrap),
  policies: ['earliest', 'latest', 'none', BY_DURATION],
  otherIsolation: 'read_committed',
  // A consumer that found no recent record asks again only after this long.
  options: { protocol, config: { 'request.timeout.ms': 8000 } },
});

conformanceSuite('conformance', [
  java('Java, classic protocol', 'classic'),
  java('Java, KIP-848 protocol', 'consumer'),
  {
    title: 'kafkajs',
    client: 'kafkajs',
    driver: (bootstrap) => new KafkajsDriver(bootstrap),
    policies: ['earliest', 'latest'],
    otherIsolation: 'read_uncommitted',
  },
]);
