'use client';

import type { ReactNode } from 'react';
import { useApiQuery } from '@/components/query/use-api';
import { Field, Select } from '@/components/ui/field';
import { listClusters } from '@/lib/api/clusters';

interface ClusterSelectProps {
  label: string;
  value: string;
  onChange: (name: string) => void;
}

/** Absent where there is only one cluster. */
export function ClusterSelect({ label, value, onChange }: ClusterSelectProps): ReactNode {
  const clusters = useApiQuery(listClusters, {}, { live: false }).data?.clusters ?? [];
  const names = new Set([...clusters.map(({ name }) => name), value]);
  if (names.size < 2) return null;
  return (
    <Field label={label}>
      <Select value={value} onChange={(event) => onChange(event.target.value)}>
        {[...names].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  );
}
