'use client';

import { useId, type ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { useApiQuery } from '@/components/query/use-api';
import { useDebounced } from '@/components/query/use-debounced';
import { Input } from '@/components/ui/field';
import { listTopics } from '@/lib/api/topics';

/** A list of topics, which suggests an ending for the last. */
export function TopicsInput({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const { name: cluster } = useCluster();
  const listId = useId();
  const last = value.split(/[\s,]/).at(-1) ?? '';
  const earlier = value.slice(0, value.length - last.length);
  const query = { search: useDebounced(last), limit: 20 };
  const { data } = useApiQuery(listTopics, { cluster, query }, { live: false, keepPrevious: true });
  return (
    <>
      <Input list={listId} value={value} onChange={(event) => onChange(event.target.value)} />
      <datalist id={listId}>
        {data?.topics.map(({ name }) => (
          <option key={name} value={earlier + name} />
        ))}
      </datalist>
    </>
  );
}
