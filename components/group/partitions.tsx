'use client';

import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useCallback, useDeferredValue, useMemo, type ReactNode } from 'react';
import type { StretchKind } from '@/components/ruler/geometry';
import { RulerLegend } from '@/components/ruler/ruler';
import { DataTable } from '@/components/ui/data-table';
import { Select } from '@/components/ui/field';
import { Section } from '@/components/ui/headings';
import { ButtonLink } from '@/components/ui/links';
import { Segmented } from '@/components/ui/segmented';
import type { Outlook } from '@/lib/model/forecast-outlook';
import type { GroupView, PartitionView } from '@/lib/monitor/views/group-view';
import type { Position } from '@/lib/model/position';
import { partitionName } from '@/lib/model/snapshot';
import { formatCount } from '@/lib/text/words';
import { partitionColumns } from './partition-columns';
import { PartitionDialog } from './partition-dialog';
import { sortPartitions } from './partition-order';

const VIEW = {
  topic: parseAsString.withDefault(''),
  show: parseAsStringLiteral(['all', 'problems']).withDefault('all'),
  sort: parseAsString.withDefault(''),
  details: parseAsString,
};

const EXTRA_STRETCHES: [StretchKind, Position[]][] = [
  ['uncommitted', ['never-committed', 'beyond-end']],
  ['beyond', ['beyond-end']],
  ['unknown', ['unknown']],
];

function topicsOf(rows: readonly PartitionView[]): string[] {
  return [...new Set(rows.map(({ topic }) => topic))];
}

function stretchesIn(rows: readonly PartitionView[]): StretchKind[] {
  const present = new Set(rows.map(({ position }) => position));
  return EXTRA_STRETCHES.filter(([, positions]) => positions.some((position) => present.has(position))).map(
    ([kind]) => kind,
  );
}

interface PartitionsProps {
  group: GroupView;
  actions: boolean;
  outlook?: Outlook;
}

export function Partitions({ group, actions, outlook }: PartitionsProps): ReactNode {
  const [view, setView] = useQueryStates(VIEW);
  const onOpen = useCallback((details: string) => void setView({ details }), [setView]);
  // None of this depends on the filters, and rows that keep their columns are not drawn again.
  const { read, leftovers, topics, stretches, columns } = useMemo(() => {
    const read = group.partitions.filter(({ leftover }) => !leftover);
    return {
      read,
      leftovers: group.partitions.filter(({ leftover }) => leftover),
      topics: topicsOf(read),
      stretches: stretchesIn(read),
      columns: partitionColumns({ rows: read, outlook, onOpen }),
    };
  }, [group, outlook, onOpen]);
  const topic = topics.includes(view.topic) ? view.topic : '';
  // A key press is answered at once, and the table follows in the background.
  const [shownTopic, show, sort] = [
    useDeferredValue(topic),
    useDeferredValue(view.show),
    useDeferredValue(view.sort),
  ];
  const inTopic = shownTopic === '' ? read : read.filter((row) => row.topic === shownTopic);
  const problems = inTopic.filter(({ position }) => position !== 'in-range');
  const mixed = problems.length > 0 && problems.length < inTopic.length;
  const rows = sortPartitions(mixed && show === 'problems' ? problems : inTopic, sort);

  const controls = (
    <>
      {topics.length > 1 && (
        <Select
          aria-label="Topic"
          value={topic}
          onChange={(event) => void setView({ topic: event.target.value })}
        >
          <option value="">All {formatCount(topics.length)} topics</option>
          {topics.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      {mixed && (
        <Segmented
          label="Show"
          size="sm"
          value={view.show}
          onChange={(show) => void setView({ show })}
          options={[
            { value: 'all', label: `All ${formatCount(inTopic.length)}` },
            { value: 'problems', label: `Not in range ${formatCount(problems.length)}` },
          ]}
        />
      )}
    </>
  );

  return (
    <>
      {read.length > 0 && (
        <Section
          title="Partitions"
          controls={controls}
          aside={<RulerLegend also={stretches} marker={outlook && `where ${outlook.key} starts`} />}
        >
          <DataTable
            label="Partitions"
            columns={columns}
            rows={rows}
            rowKey={partitionName}
            sorting={{ value: view.sort, onChange: (sort) => void setView({ sort }) }}
            view={`${shownTopic} ${show} ${sort}`}
          />
        </Section>
      )}
      {leftovers.length > 0 && (
        <Section
          title="Leftover commits"
          aside={
            actions && (
              <ButtonLink
                size="sm"
                page="/reset"
                params={{ group: group.id, topic: topicsOf(leftovers), mode: 'delete-offsets' }}
              >
                Delete them…
              </ButtonLink>
            )
          }
          controls={
            <span className="text-xs text-muted">
              No member reads these topics, so they are in no total or forecast above.
            </span>
          }
        >
          <DataTable
            label="Leftover commits"
            columns={partitionColumns({ rows: leftovers, onOpen })}
            rows={leftovers}
            rowKey={partitionName}
          />
        </Section>
      )}
      <PartitionDialog
        group={group}
        actions={actions}
        row={
          view.details === null
            ? undefined
            : group.partitions.find((row) => partitionName(row) === view.details)
        }
        outlook={outlook}
        onClose={() => void setView({ details: null })}
      />
    </>
  );
}
