import { readingsOf, type Readings } from '@/lib/monitor/readings';
import { withCluster, type ClusterOptions } from '../cluster-options';
import { serverOf } from './options';

export async function withReadings<Result>(
  options: ClusterOptions,
  use: (readings: Readings) => Promise<Result>,
): Promise<Result> {
  if (serverOf(options) === undefined) {
    return withCluster(options, 'read', ({ name, query }) => use(readingsOf(name, query)));
  }
  const [{ connect }, { remoteReadings }] = await Promise.all([
    import('./remote'),
    import('./remote-readings'),
  ]);
  return use(remoteReadings(await connect(options)));
}
