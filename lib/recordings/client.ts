import { Failure } from '@/lib/errors';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { refusingClient } from '@/lib/kafka/refusing-client';
import type { Recording } from './snapshot-file';

export function readOnlyRecording(): Failure {
  return new Failure(
    'forbidden',
    'read-only',
    'This is a recording, so it is read-only. Connect to the cluster.',
  );
}

/** A recording stands in for a whole cluster. It gives its one scan whatever is asked for, and refuses all else. */
export function recordedClient({ snapshot }: Recording): ClusterClient {
  return { ...refusingClient(readOnlyRecording), scan: async () => snapshot };
}
