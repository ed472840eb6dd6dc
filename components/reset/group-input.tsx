'use client';

import { useId, type ReactNode } from 'react';
import { useApiQuery } from '@/components/query/use-api';
import { useDebounced } from '@/components/query/use-debounced';
import { Input } from '@/components/ui/field';
import { listGroups } from '@/lib/api/groups';

interface GroupInputProps {
  cluster: string;
  value: string;
  onChange: (id: string) => void;
}

/** Takes any id, and suggests those of the cluster. */
export function GroupInput({ cluster, value, onChange }: GroupInputProps): ReactNode {
  const listId = useId();
  const query = { search: useDebounced(value), sort: 'id', limit: 20 } as const;
  const { data } = useApiQuery(listGroups, { cluster, query }, { live: false, keepPrevious: true });
  return (
    <>
      <Input list={listId} value={value} onChange={(event) => onChange(event.target.value)} />
      <datalist id={listId}>
        {data?.groups.map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
    </>
  );
}
