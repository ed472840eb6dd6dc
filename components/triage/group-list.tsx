'use client';

import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { QueryView } from '@/components/query/query-view';
import { useDebounced } from '@/components/query/use-debounced';
import { useListWindow } from '@/components/query/use-list-window';
import { Button } from '@/components/ui/button';
import { SearchInput } from '@/components/ui/field';
import { Section } from '@/components/ui/headings';
import { Segmented } from '@/components/ui/segmented';
import { Empty } from '@/components/ui/states';
import { listGroups } from '@/lib/api/groups';
import { GROUP_FILTERS, type GroupFilter } from '@/lib/monitor/views/group-list';
import { formatCount } from '@/lib/text/words';
import { GroupTable } from './group-table';
import { GROUP_LIST_VIEW } from './view';

const FILTER_LABELS: Record<GroupFilter, string> = {
  all: 'All',
  findings: 'With findings',
  stopped: 'Stopped',
  'no-policy': 'No policy',
};

export function GroupList(): ReactNode {
  const { name: cluster, all } = useCluster();
  const [view, setView] = useQueryStates(GROUP_LIST_VIEW);
  const { filter, sort } = view;
  const search = useDebounced(view.search);
  const { query, onScrollToRow } = useListWindow(listGroups, (window) => ({
    cluster,
    query: { search, filter, sort, ...window },
  }));
  const filters = GROUP_FILTERS.map((value) => ({
    value,
    label: `${FILTER_LABELS[value]} ${query.data ? formatCount(query.data.counts[value]) : ''}`,
  }));

  const nothing =
    search === '' && filter === 'all' ? (
      <Empty title="No groups to show">
        A group appears once a consumer joins it or commits. If you expect some, check that offsetscope’s
        Kafka user may describe groups: brokers leave the others out without an error.
      </Empty>
    ) : (
      <Empty
        title="No group matches"
        action={<Button onClick={() => void setView(null)}>Clear the filters</Button>}
      />
    );

  return (
    <Section
      title={all.length > 1 ? `All groups on ${cluster}` : 'All groups'}
      controls={
        <>
          <SearchInput
            label="Filter by group, topic or owner"
            value={view.search}
            onChange={(search) => void setView({ search })}
          />
          <Segmented
            label="Show"
            options={filters}
            value={filter}
            onChange={(filter) => void setView({ filter })}
          />
        </>
      }
    >
      <QueryView query={query} what="the groups">
        {(loaded) =>
          loaded.counts[filter] === 0 ? (
            nothing
          ) : (
            <GroupTable
              loaded={loaded}
              total={loaded.counts[filter]}
              sorting={{
                value: sort,
                onChange: (next) =>
                  void setView({ sort: next === null ? null : GROUP_LIST_VIEW.sort.parse(next) }),
              }}
              view={`${filter} ${sort} ${search}`}
              onScrollToRow={onScrollToRow}
            />
          )
        }
      </QueryView>
    </Section>
  );
}
