'use client';

import type { ComponentProps, ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { DownloadLink } from '@/components/reset/download-link';
import { ButtonLink } from '@/components/ui/links';
import { apiUrl } from '@/lib/api/call';
import { maySeeRecords } from '@/lib/permissions';
import { downloadSkipped, type Isolation } from '@/lib/api/records';
import type { PlanView } from '@/lib/resets/plan/view';

/** Why this viewer cannot see records here, as a sentence; null when they can. */
export function useRecordsHidden(topic?: string): string | null {
  const { name, can, showsRecords, session } = useCluster();
  if (!can.askBrokers) return 'This is a recording, which holds no records.';
  if (!showsRecords) return `Record contents are switched off for ${name} in its configuration.`;
  if (maySeeRecords(session, name, topic)) return null;
  return session.user === null
    ? 'Anonymous readers cannot see the contents of records. Sign in to see them.'
    : `You need a grant for the records of ${topic ?? name}.`;
}

/** A button to the record browser. It is absent for a viewer who would be refused. */
export function RecordsLink(props: Omit<ComponentProps<typeof ButtonLink>, 'page'>): ReactNode {
  const topic = props.params?.topic;
  return (
    useRecordsHidden(typeof topic === 'string' ? topic : undefined) === null && (
      <ButtonLink page="/records" {...props} />
    )
  );
}

export function SkippedDownload({ id, isolation }: { id: string; isolation?: Isolation }): ReactNode {
  const href = apiUrl(downloadSkipped, { cluster: useCluster().name, id, query: { isolation } });
  return <DownloadLink href={href}>Download skipped records</DownloadLink>;
}

export function skippedTopics({ changes }: PlanView): string[] {
  return [...new Set(changes.filter(({ skips }) => skips).map(({ topic }) => topic))];
}

/** For a plan's page. Absent when the plan skips nothing. */
export function SkippedRecords({ plan }: { plan: PlanView }): ReactNode {
  const [topic] = skippedTopics(plan);
  if (useRecordsHidden(topic) !== null || topic === undefined || !plan.hasPartitions) return null;
  return (
    <>
      <ButtonLink page="/records" params={{ topic, plan: plan.id }} target="_blank">
        Show what this reset {plan.status === 'applied' ? 'skipped' : 'would skip'}
      </ButtonLink>
      <SkippedDownload id={plan.id} />
    </>
  );
}
