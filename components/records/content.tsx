'use client';

import clsx from 'clsx';
import { useMemo, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { CopyButton } from '@/components/ui/copy-button';
import type { ContentInfo } from '@/lib/api/records';
import { LIMITS, megabytes } from '@/lib/limits';
import { hexDump, indentJson } from '@/lib/text/contents';
import { printable } from '@/lib/text/escapes';
import { counted } from '@/lib/text/words';

const LINE_CHARACTERS = 200;

const FORMATS: Record<ContentInfo['format'], string> = {
  text: 'Text',
  json: 'JSON',
  hex: 'Binary',
  avro: 'Avro',
  protobuf: 'Protobuf',
  'json-schema': 'JSON Schema',
};

interface ContentProps {
  text: string;
  info: ContentInfo;
}

/** The beginning, on one line. */
export function ContentLine({ text, info }: ContentProps): ReactNode {
  if (info.bytes === 0) return <span className="text-xs text-muted">empty</span>;
  const start = text.slice(0, LINE_CHARACTERS);
  return (
    <>
      {info.format !== 'text' && info.format !== 'json' && (
        <Badge tone={info.problem ? 'warning' : 'neutral'} className="mr-2">
          {info.problem ? 'Not decoded' : FORMATS[info.format]}
        </Badge>
      )}
      <bdi className="font-mono text-xs">
        {info.format === 'hex' ? start.replace(/../g, '$& ') : printable(start.replace(/[ \t\r\n]+/g, ' '))}
      </bdi>
    </>
  );
}

function laidOut({ text, info }: ContentProps): string {
  if (info.format === 'hex') return hexDump(text);
  const indented = info.format === 'text' || info.truncated ? text : indentJson(text);
  return indented.replace(/[^\n\t]+/g, printable);
}

export function ContentBlock({ name, text, info }: ContentProps & { name: string }): ReactNode {
  const shown = useMemo(() => laidOut({ text, info }), [text, info]);
  const facts = [
    FORMATS[info.format],
    info.schemaId && `schema ${info.schemaId}`,
    counted(info.bytes, 'byte'),
  ];
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 text-xs">
        <h3 className="font-semibold wrap-anywhere">
          <bdi>{printable(name)}</bdi>
        </h3>
        <span className="text-muted">{facts.filter(Boolean).join(' · ')}</span>
        {info.truncated && (
          <Badge tone="warning">Cut short: {megabytes(LIMITS.recordShownBytes)} of a record is shown</Badge>
        )}
        <CopyButton text={text} label={`Copy ${printable(name)}`} variant="ghost" size="icon" />
      </div>
      {info.problem && <p className="text-xs text-warning wrap-anywhere">{info.problem}</p>}
      {info.bytes > 0 && (
        <pre
          tabIndex={0}
          className={clsx(
            'max-h-112 overflow-auto rounded-lg bg-subtle px-3 py-2 font-mono text-xs',
            info.format !== 'hex' && 'whitespace-pre-wrap wrap-anywhere',
          )}
        >
          {shown}
        </pre>
      )}
    </div>
  );
}
