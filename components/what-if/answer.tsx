'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Outlooks } from '@/components/group/outlooks';
import { partitionColumns } from '@/components/group/partition-columns';
import { useCluster } from '@/components/query/cluster';
import { RulerLegend } from '@/components/ruler/ruler';
import { DataTable } from '@/components/ui/data-table';
import { Section } from '@/components/ui/headings';
import { ButtonLink } from '@/components/ui/links';
import { Notice } from '@/components/ui/notice';
import { partitionName } from '@/lib/offsets/snapshot';
import type { WhatIf } from '@/lib/offsets/what-if';
import { printable } from '@/lib/text/escapes';
import { BacklogByTopic, BacklogStats, Effects } from './backlog';

/** No partition here has a commit, and there is nothing to act on. */
const LEFT_OUT = new Set(['Position', 'Commit', 'Lost', 'Lag', 'Details']);

export function Answer({ answer }: { answer: WhatIf }): ReactNode {
  const { scenario, premise, notes, backlog, effects, group, actions } = answer;
  const { source } = useCluster();
  const [marked, setMarked] = useQueryState('mark');
  const outlook = group.outlooks.find(({ key }) => key === marked) ?? group.outlooks[0];
  const columns = partitionColumns({ rows: group.partitions, outlook, onOpen: () => undefined });
  const realRecords = scenario === 'new-group' || scenario === 'commits-expire';
  return (
    <>
      <div className="mt-1 flex flex-wrap items-center gap-2">
        <h2 className="min-w-0 flex-1 basis-80 text-base font-semibold wrap-anywhere">
          {printable(premise)}
        </h2>
        {source === 'live' &&
          actions.map(({ label, page, params }, index) => (
            <ButtonLink
              key={label}
              page={page}
              params={params}
              variant={index === 0 ? 'primary' : 'secondary'}
            >
              {label}
            </ButtonLink>
          ))}
      </div>
      {notes.map((note) => (
        <Notice key={note} tone="neutral">
          {printable(note)}
        </Notice>
      ))}
      {outlook && (
        <>
          {realRecords && <BacklogStats backlog={backlog} />}
          {scenario === 'commits-expire' && effects.length > 0 && <Effects effects={effects} />}
          <Outlooks group={group} chosen={outlook} onChoose={(key) => void setMarked(key)} />
          {backlog.topics.length > 1 && <BacklogByTopic backlog={backlog} />}
          <Section
            title="Partitions"
            aside={<RulerLegend also={['uncommitted']} marker={`where ${outlook.key} starts`} />}
          >
            <DataTable
              label="Partitions"
              columns={columns.filter(({ header }) => !LEFT_OUT.has(header))}
              rows={group.partitions}
              rowKey={partitionName}
            />
          </Section>
        </>
      )}
    </>
  );
}
