'use client';

import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { hasStatus } from '@/components/query/query-view';
import { useApiMutation } from '@/components/query/use-api';
import { Button } from '@/components/ui/button';
import { CARD } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { refusalOf } from '@/lib/permissions';
import { saveProfile } from '@/lib/api/profiles';
import type { GroupProfile } from '@/lib/monitor/views/profile-list';
import { draftOf, readDraft, type Draft, type DraftErrors } from './draft';
import { PasteConfig } from './paste-config';
import { ProfileFields } from './profile-fields';

/** A refresh never touches what is being typed; saving over someone else's change is refused. */
export function ProfileForm({ sources }: { sources: GroupProfile }): ReactNode {
  const { name: cluster, can, session } = useCluster();
  const { group } = sources;
  const [draft, setDraft] = useState(() => draftOf(sources.saved ?? {}));
  const [revision, setRevision] = useState(sources.revision);
  const [errors, setErrors] = useState<DraftErrors>({});
  const save = useApiMutation(saveProfile);
  const refusal = can.annotate
    ? refusalOf(session, 'operate', cluster, group)
    : 'The profile is part of a recording, which is read-only.';
  const readOnly = refusal !== null;

  function load({ saved, revision }: GroupProfile): void {
    setDraft(draftOf(saved ?? {}));
    setRevision(revision);
  }

  function change(fields: Partial<Draft>): void {
    setDraft({ ...draft, ...fields });
    setErrors(Object.fromEntries(Object.entries(errors).filter(([field]) => !(field in fields))));
    save.reset();
  }

  function submit(typed: Draft): void {
    const { profile, errors } = readDraft(typed);
    setErrors(errors);
    if (profile) save.mutate({ cluster, body: { group, profile, revision } }, { onSuccess: load });
  }

  const reload = (
    <Button
      onClick={() => {
        load(sources);
        save.reset();
      }}
    >
      Load it again
    </Button>
  );

  return (
    <div className="grid items-start gap-3 lg:grid-cols-[2fr_1fr]">
      <form
        aria-label="Profile"
        className={`${CARD} flex min-w-0 flex-col gap-3 px-4 py-3.5`}
        onSubmit={(event) => {
          event.preventDefault();
          submit(draft);
        }}
      >
        <ProfileFields
          sources={sources}
          draft={draft}
          errors={errors}
          readOnly={readOnly}
          onChange={change}
        />
        {save.error && (
          <Notice tone="danger" title="Not saved" action={hasStatus(save.error, 409) && reload}>
            {save.error.message}
          </Notice>
        )}
        {!readOnly && (
          <div className="flex flex-wrap items-center gap-2 border-t pt-3">
            <Button type="submit" variant="primary" busy={save.isPending}>
              Save the profile
            </Button>
            {sources.saved && (
              <Button variant="ghost" disabled={save.isPending} onClick={() => submit(draftOf({}))}>
                Remove it
              </Button>
            )}
            <span role="status" className="text-xs text-muted">
              {save.isSuccess ? (
                <b className="text-good">
                  {save.data.saved ? 'Saved' : 'Removed'}. Forecasts and findings will update.
                </b>
              ) : (
                'This describes the consumer. It changes nothing in Kafka, or in the consumer.'
              )}
            </span>
          </div>
        )}
      </form>
      {readOnly ? (
        <Notice tone="neutral" title="This profile cannot be edited here">
          {refusal}
        </Notice>
      ) : (
        <PasteConfig group={group} onFill={change} />
      )}
    </div>
  );
}
