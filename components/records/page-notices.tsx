import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import type { RecordPage } from '@/lib/api/records';
import { partitionName } from '@/lib/model/snapshot';
import { counted, formatCount, listed } from '@/lib/text/words';

const MOST_LINES = 5;

/** One line for each message, with the partitions that have it. */
function Lines({
  topic,
  rows,
}: {
  topic: string;
  rows: readonly { partition: number; message: string }[];
}): ReactNode {
  const names = new Map<string, string[]>();
  for (const { partition, message } of rows) {
    const list = names.get(message) ?? [];
    list.push(partitionName({ topic, partition }));
    names.set(message, list);
  }
  return (
    <ul>
      {[...names].slice(0, MOST_LINES).map(([message, list]) => (
        <li key={message}>
          {listed(list)}: {message}
        </li>
      ))}
      {names.size > MOST_LINES && <li>And {formatCount(names.size - MOST_LINES)} more.</li>}
    </ul>
  );
}

export function PageNotices({ topic, page }: { topic: string; page: RecordPage }): ReactNode {
  const { gone, problems, notes } = page;
  const deleted = gone.reduce((sum, { count }) => sum + count, 0n);
  const ranges = gone.map(({ partition, from, to }) => ({
    partition,
    message: `offsets ${formatCount(from)} to ${formatCount(to - 1n)}.`,
  }));
  return (
    <>
      {gone.length > 0 && (
        <Notice tone="danger" title={`${counted(deleted, 'offset')} had been deleted, and cannot be shown`}>
          <Lines topic={topic} rows={ranges} />
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice
          tone="warning"
          title={`${counted(problems.length, 'partition')} could not be read. The next page tries again`}
        >
          <Lines topic={topic} rows={problems} />
        </Notice>
      )}
      {notes.length > 0 && (
        <Notice>
          <Lines topic={topic} rows={notes} />
        </Notice>
      )}
    </>
  );
}
