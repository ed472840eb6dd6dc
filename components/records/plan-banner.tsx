'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { useApiQuery } from '@/components/query/use-api';
import { Select } from '@/components/ui/field';
import { GroupLink, PageLink } from '@/components/ui/links';
import { Notice } from '@/components/ui/notice';
import { getPlan } from '@/lib/api/plans';
import { counted } from '@/lib/text/words';
import { SkippedDownload, skippedTopics } from './records-link';
import type { View } from './view';

interface PlanBannerProps {
  id: string;
  view: View;
  onChange: (changed: Partial<View>) => void;
}

export function PlanBanner({ id, view, onChange }: PlanBannerProps): ReactNode {
  const { data: plan } = useApiQuery(getPlan, { cluster: useCluster().name, id }, { live: false });
  if (!plan) return null;
  const topics = skippedTopics(plan);
  return (
    <Notice
      title={`Only what this reset ${plan.status === 'applied' ? 'skipped' : 'would skip'}`}
      action={
        <>
          {topics.length > 1 && (
            <Select
              aria-label="Topic"
              value={view.topic}
              onChange={({ target }) => onChange({ topic: target.value, partition: [] })}
            >
              {topics.map((topic) => (
                <option key={topic}>{topic}</option>
              ))}
            </Select>
          )}
          <SkippedDownload id={id} isolation={view.isolation ?? undefined} />
        </>
      }
    >
      <PageLink page="/plan" params={{ id }} className="link">
        {plan.summary}
      </PageLink>
      : <GroupLink id={plan.group} /> passes over up to {counted(plan.totals.skips, 'record')}
      {topics.length > 1 && ` on ${counted(topics.length, 'topic')}`}.
    </Notice>
  );
}
