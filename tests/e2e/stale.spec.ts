import { startKafka } from '../../dev/kafka/cluster';
import { KafkaFixture } from '../support/kafka';
import { expect, test } from './support/fixtures';

test('the last numbers stay, marked, when the broker and then the server go away', async ({
  page,
  serve,
}) => {
  const cluster = await startKafka();
  try {
    const kafka = new KafkaFixture(cluster.bootstrap);
    const topic = await kafka.createTopic('orders');
    await kafka.produce(topic, 1234);
    await kafka.commit('billing', [{ topic, partition: 0, offset: 34 }]);
    await kafka.close();
    const server = await serve(['--bootstrap-server', cluster.bootstrap]);
    await page.goto(`${server.url}/group?id=billing`);
    const lag = page.getByRole('group', { name: 'Lag', exact: true });
    await expect(lag).toContainText('1,200');

    await cluster.stop();
    const stale = page.getByRole('status').filter({ hasText: /Stale: these numbers are from .* UTC/ });
    await expect(stale).toContainText(cluster.bootstrap);
    await expect(lag).toContainText('1,200');

    await server.stop();
    await expect(page.getByText('This page is not being refreshed')).toBeVisible();
    await expect(lag).toContainText('1,200');
  } finally {
    await cluster.stop();
  }
});
