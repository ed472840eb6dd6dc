import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import type { Health } from '@/lib/monitor/health';

const TITLES = {
  down: 'Database down',
  full: 'Database full',
  unwritable: 'Database not writable',
  damaged: 'Database damaged',
};

/** The numbers below are live all the same, so it says what does not work. */
export function DatabaseBanner({ database }: Pick<Health, 'database'>): ReactNode {
  const { kind, status, message, since } = database;
  if (status === 'ok') return null;
  return (
    <Notice
      tone="warning"
      title={
        <>
          {TITLES[status]}
          {since && (
            <>
              {' '}
              since <Time value={since} />
            </>
          )}
        </>
      }
    >
      {status === 'damaged'
        ? 'Some stored data is lost or cannot be read. Offsets and lag come from Kafka, and are not affected.'
        : 'Scans continue. Resets are refused, because they cannot be written to the audit log. No history is being recorded.'}
      {status === 'down' && ' Charts and the audit cannot be read.'}
      {status === 'down' && kind === 'postgresql' && ' Findings raise no alerts.'}
      <div className="text-xs wrap-anywhere">{message}</div>
    </Notice>
  );
}
