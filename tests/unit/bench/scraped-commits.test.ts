import { expect, test } from 'vitest';
import { assertSameScrapes } from '../../bench/scraped-commits';

const OURS = `kafka_consumergroup_current_offset_sum{cluster_name="default",consumergroup="g",topic="t"} 1200000
kafka_consumergroup_lag{cluster_name="default",consumergroup="g",topic="t",partition="0"} 7
kafka_consumergroup_lag{cluster_name="default",consumergroup="g",topic="t",partition="1"} -3
`;
const KMINIONS = `kminion_kafka_consumer_group_topic_offset_sum{group_id="g",topic_name="t"} 1.2e+06
kminion_kafka_consumer_group_topic_partition_lag{group_id="g",partition_id="0",topic_name="t"} 7
kminion_kafka_consumer_group_topic_partition_lag{group_id="g",partition_id="1",topic_name="t"} 0
`;

test('scrapes agree only with every commit, the same lags and the same sums', () => {
  const against =
    (kminions: string, seeded = 2) =>
    () =>
      assertSameScrapes(OURS, kminions, seeded);
  expect(against(KMINIONS)).not.toThrow();
  expect(against(KMINIONS, 3)).toThrow('of 3 commits, offsetscope exported 2');
  expect(against(KMINIONS.replace('} 7', '} 8'))).toThrow('g t 0: the lag is 7, and 8 in kminion');
  expect(against(KMINIONS.replace('1.2e', '1.3e'))).toThrow('g t: the sum of the commits is 1200000');
  expect(against('')).toThrow('missing in kminion');
});
