'use client';

import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { PagePanel } from '@/components/ui/states';
import type { FormProps } from './form';
import { GroupInput } from './group-input';

/** The first step when the address names no group. */
export function ChooseGroup({ form, onChange }: FormProps): ReactNode {
  const cluster = useCluster().name;
  const [id, setId] = useState('');
  return (
    <PagePanel title={form.create ? 'Create a group' : 'Reset offsets'}>
      {form.create && (
        <p className="text-muted">
          Give a group its commits before its first deploy, and it starts exactly there, whatever its
          auto.offset.reset says.
        </p>
      )}
      <form
        className="flex flex-wrap items-end gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          onChange({ group: id.trim() });
        }}
      >
        <Field label="Group id" className="flex-1 basis-56">
          {form.create ? (
            <Input value={id} onChange={(event) => setId(event.target.value)} />
          ) : (
            <GroupInput cluster={cluster} value={id} onChange={setId} />
          )}
        </Field>
        <Button type="submit" variant="primary" disabled={id.trim() === ''}>
          Continue
        </Button>
      </form>
    </PagePanel>
  );
}
