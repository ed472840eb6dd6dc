'use client';

import { useMemo, useState, type ReactNode } from 'react';
import { Ruler, RulerLegend } from '@/components/ruler/ruler';
import { Count } from '@/components/ui/count';
import { DataTable, type Column } from '@/components/ui/data-table';
import { SearchInput } from '@/components/ui/field';
import { Empty } from '@/components/ui/states';
import { numberWidth } from '@/components/ui/table-columns';
import type { Change, Plan } from '@/lib/offsets/plan/plan';
import { partitionName } from '@/lib/offsets/snapshot';
import { formatCount } from '@/lib/text/words';
import { ChangeNotes, RecordTimes } from './change-cells';
import { OffsetInput, type Editing } from './offset-input';

const MOST_WITHOUT_SEARCH = 20;

export function offsetWidth(changes: readonly Change[]): number {
  return numberWidth(changes.flatMap(({ from, to, end }) => [from, to, end]));
}

function columnsOf(
  { status, changes, projection }: Plan,
  width: number,
  editing: Editing | undefined,
): Column<Change>[] {
  const pending = status === 'preview' || status === 'waiting';
  const before = pending ? 'Now' : 'Before';
  const journal = projection === 'journal';
  const hasTimes = changes.some(({ fromTime, toTime }) => fromTime ?? toTime);
  const times: Column<Change> = {
    header: 'Time of the record',
    width: 222,
    secondary: true,
    cell: (change) => <RecordTimes change={change} />,
  };
  const ruler: Column<Change> = {
    header: 'Position in the log',
    hideHeader: true,
    width: hasTimes ? 120 : 240,
    secondary: true,
    cell: ({ from, to, logStart, end }) => (
      <Ruler committed={from} marker={to} logStart={logStart} end={end} />
    ),
  };
  return [
    {
      header: journal ? 'Tag' : 'Partition',
      width: 116,
      grow: true,
      wrap: true,
      cell: (change) => (
        <>
          {journal ? change.topic : partitionName(change)}
          <div className="text-xs text-muted md:hidden">
            {before}: <Count value={change.from} absent="no commit" />
            <ChangeNotes change={change} />
          </div>
        </>
      ),
    },
    {
      header: before,
      width,
      numeric: true,
      secondary: true,
      cell: ({ from }) => <Count value={from} absent="no commit" className="text-muted" />,
    },
    {
      header: pending || status === 'applied' ? 'After' : 'Target',
      width: editing ? width + 40 : width,
      numeric: true,
      cell: (change) =>
        editing ? (
          <OffsetInput change={change} editing={editing} />
        ) : (
          <Count value={change.to} absent="no commit" />
        ),
    },
    // A ruler measures by subtracting, which is untrue of a journal's tag.
    ...(journal ? [] : [ruler]),
    {
      header: 'Will read',
      width: numberWidth(changes.map(({ reads }) => reads)),
      numeric: true,
      secondary: true,
      cell: ({ reads }) => <Count value={reads} />,
    },
    ...(hasTimes ? [times] : []),
    {
      header: 'Note',
      width: 130,
      grow: true,
      wrap: true,
      secondary: true,
      cell: (change) => <ChangeNotes change={change} />,
    },
  ];
}

function mentions(change: Change, search: string): boolean {
  const texts = [partitionName(change), ...change.notes.map(({ message }) => message)];
  return texts.some((text) => text.toLowerCase().includes(search));
}

export function ChangesTable({ plan, editing }: { plan: Plan; editing?: Editing }): ReactNode {
  const { changes } = plan;
  const [typed, setTyped] = useState('');
  const searchable = changes.length > MOST_WITHOUT_SEARCH;
  const search = searchable ? typed.trim().toLowerCase() : '';
  const width = useMemo(() => offsetWidth(changes), [changes]);
  const rows = useMemo(
    () =>
      changes
        .filter((change) => search === '' || mentions(change, search))
        // After a partial write, the few that failed matter most.
        .sort((a, b) => Number(a.result === 'written') - Number(b.result === 'written')),
    [changes, search],
  );

  if (changes.length === 0) return <Empty title="No partition changes" />;
  return (
    <>
      {searchable && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <SearchInput label="Find a partition or a note" value={typed} onChange={setTyped} />
          {search !== '' && (
            <span role="status" className="text-xs text-muted">
              Showing {formatCount(rows.length)}. The plan still covers all {formatCount(changes.length)}.
            </span>
          )}
        </div>
      )}
      <DataTable
        label="Changes"
        view={search}
        rows={rows}
        rowKey={partitionName}
        columns={columnsOf(plan, width, editing)}
      />
      <div className="max-md:hidden">
        {plan.projection !== 'journal' && (
          <RulerLegend
            also={changes.some(({ from }) => from === null) ? ['uncommitted'] : []}
            marker="new offset"
          />
        )}
      </div>
    </>
  );
}
