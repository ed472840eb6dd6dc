import { BY_DURATION } from '../support/states';
import { conformanceSuite } from '../support/suite';
import { goDriver, librdkafkaDriver } from './drivers';

conformanceSuite('other-clients', [
  {
    title: 'librdkafka',
    client: 'librdkafka',
    driver: librdkafkaDriver,
    policies: ['earliest', 'latest', 'none'],
    otherIsolation: 'read_uncommitted',
  },
  {
    title: 'franz-go',
    client: 'franz-go',
    driver: goDriver('franz-go'),
    policies: ['earliest', 'latest', 'none', BY_DURATION],
    otherIsolation: 'read_committed',
  },
  {
    title: 'Sarama',
    client: 'sarama',
    driver: goDriver('sarama'),
    policies: ['earliest', 'latest'],
    otherIsolation: 'read_committed',
  },
]);
