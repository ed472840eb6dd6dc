import { Ellipsis } from 'lucide-react';
import { Button } from '@/components/ui/button';
import { Count } from '@/components/ui/count';
import type { Column } from '@/components/ui/data-table';
import { TopicLink } from '@/components/ui/links';
import { numberWidth } from '@/components/ui/table-columns';
import type { Outlook } from '@/lib/offsets/forecast-outlook';
import type { PartitionView } from '@/lib/offsets/group-view';
import { partitionName } from '@/lib/offsets/snapshot';
import { Lost, PositionBadge } from './group-labels';
import { absentCommit, ForecastCell, PartitionRuler } from './partition-forecast';

const OFFSET = { numeric: true, secondary: true } as const;

interface ColumnOptions {
  rows: readonly PartitionView[];
  outlook?: Outlook;
  onOpen: (partition: string) => void;
}

export function partitionColumns({ rows, outlook, onOpen }: ColumnOptions): Column<PartitionView>[] {
  const width = numberWidth(rows.flatMap(({ committed, end }) => [committed, end]));
  const forecastColumn: Column<PartitionView>[] = outlook
    ? [
        {
          header: `Under ${outlook.key}`,
          width: width + 40,
          cell: (row) => <ForecastCell forecast={row.forecast[outlook.key]} />,
        },
      ]
    : [];
  return [
    {
      header: 'Partition',
      width: 110,
      grow: true,
      cell: ({ topic, partition }) => (
        <span className="flex">
          <TopicLink name={topic} className="truncate text-muted" />
          <span className="font-medium">-{partition}</span>
        </span>
      ),
    },
    {
      header: 'Position',
      sortKey: 'position',
      width: 140,
      cell: ({ position, problem }) => <PositionBadge position={position} reason={problem?.message} />,
    },
    {
      header: 'Commit',
      ...OFFSET,
      width,
      cell: (row) => <Count value={row.committed} absent={absentCommit(row)} />,
    },
    {
      header: 'Log start',
      ...OFFSET,
      width,
      cell: ({ logStart }) => <Count value={logStart} absent="unknown" />,
    },
    { header: 'End', ...OFFSET, width, cell: ({ end }) => <Count value={end} absent="unknown" /> },
    { header: 'Lost', ...OFFSET, sortKey: 'lost', width, cell: ({ lost }) => <Lost value={lost} /> },
    { header: 'Lag', numeric: true, sortKey: 'lag', width, cell: ({ lag }) => <Count value={lag} /> },
    {
      header: 'Ruler',
      hideHeader: true,
      width: 150,
      grow: true,
      cell: (row) => <PartitionRuler row={row} outlook={outlook} />,
    },
    ...forecastColumn,
    {
      header: 'Details',
      hideHeader: true,
      width: 56,
      cell: (row) => (
        <Button
          variant="ghost"
          size="icon"
          className="align-middle"
          aria-label={`Details and actions for ${partitionName(row)}`}
          onClick={() => onOpen(partitionName(row))}
        >
          <Ellipsis aria-hidden />
        </Button>
      ),
    },
  ];
}
