'use client';

import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Textarea } from '@/components/ui/field';
import { PageLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import { Notice } from '@/components/ui/notice';
import { Failure } from '@/lib/errors';
import {
  ChooseSpringProfile,
  readConsumerConfig,
  type ConsumerConfig,
} from '@/lib/profiles/consumer-config/read';
import { declares, PROFILE_KEYS } from '@/lib/model/profile';
import { counted, listed } from '@/lib/text/words';
import type { Draft } from './draft';
import { FIELD_LABELS, typedValue } from './field-words';

/** A consumer's settings seldom name its topics, so those that were typed stay. */
const KEPT_UNLESS_GIVEN = new Set(['topics', 'pattern', 'client']);

interface PasteConfigProps {
  group: string;
  onFill: (change: Partial<Draft>) => void;
}

export function PasteConfig({ group, onFill }: PasteConfigProps): ReactNode {
  const [text, setText] = useState('');
  const [outcome, setOutcome] = useState<ConsumerConfig | Failure | null>(null);

  function fill(springProfile?: string): void {
    try {
      const config = readConsumerConfig(text, springProfile);
      const fields = PROFILE_KEYS.filter(
        (field) =>
          field in config.fields && (declares(config.fields, field) || !KEPT_UNLESS_GIVEN.has(field)),
      );
      onFill(Object.fromEntries(fields.map((field) => [field, typedValue(config.fields, field)])));
      setOutcome(config);
      setText('');
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      setOutcome(error);
    }
  }

  return (
    <Card className="flex flex-col gap-3">
      <h2 className="font-semibold">Fill in the profile from the consumer’s settings</h2>
      <Field
        label="Java properties, Spring YAML or properties, or librdkafka settings"
        hint="The text is read in this browser and never sent. Secrets and all other settings are dropped."
        error={outcome instanceof Failure && outcome.message}
      >
        <Textarea
          rows={10}
          autoComplete="off"
          className="font-mono text-xs"
          placeholder={'group.id=billing\nauto.offset.reset=earliest\nenable.auto.commit=false'}
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setOutcome(null);
          }}
        />
      </Field>
      <div className="flex flex-wrap gap-2">
        {outcome instanceof ChooseSpringProfile ? (
          outcome.choices.map((name) => (
            <Button key={name} onClick={() => fill(name)}>
              Use {name}
            </Button>
          ))
        ) : (
          <Button disabled={text.trim() === ''} onClick={() => fill()}>
            Fill the form
          </Button>
        )}
      </div>
      {outcome && !(outcome instanceof Failure) && <Filled group={group} config={outcome} />}
    </Card>
  );
}

function Filled({ group, config }: { group: string; config: ConsumerConfig }): ReactNode {
  const filled = PROFILE_KEYS.filter((field) => declares(config.fields, field));
  const names = filled.map((field) => FIELD_LABELS[field].toLowerCase());
  return (
    <>
      {config.group !== null && config.group !== group && (
        <Notice tone="warning" title="These settings are for another group">
          The pasted group.id is{' '}
          <PageLink page="/profile" params={{ group: config.group }} className="link">
            <Name>{config.group}</Name>
          </PageLink>
          .
        </Notice>
      )}
      <Notice tone="good" title={`Filled in ${listed(names, 6) || 'nothing'}. Check the form, then save.`}>
        <ul className="flex flex-col gap-1 text-xs">
          {[...config.notes, `Dropped ${counted(config.dropped, 'other setting')}.`].map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </Notice>
    </>
  );
}
