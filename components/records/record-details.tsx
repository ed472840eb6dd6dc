'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { CopyButton } from '@/components/ui/copy-button';
import { ButtonLink } from '@/components/ui/links';
import { Name } from '@/components/ui/name';
import type { ShownRecord } from '@/lib/api/records';
import { counted, formatCount } from '@/lib/text/words';
import { ContentBlock } from './content';
import type { View } from './view';

export function RecordDetails({ view, record }: { view: View; record: ShownRecord }): ReactNode {
  const { href } = useCluster();
  const { topic, group, isolation } = view;
  const { partition, offset, key, keyInfo, value, valueInfo, headers, headerCount, groupSkips } = record;
  const link = location.origin + href('/records', { topic, partition, offset: String(offset), isolation });
  return (
    <div className="flex flex-col gap-2 px-4 pt-1 pb-3 lg:pl-11">
      {value !== null && valueInfo !== null ? (
        <ContentBlock name="Value" text={value} info={valueInfo} />
      ) : (
        <p className="text-muted">A tombstone: its value is null. On a compacted topic it deletes its key.</p>
      )}
      {key !== null && keyInfo !== null && <ContentBlock name="Key" text={key} info={keyInfo} />}
      {headers.map((header, index) =>
        header.value !== null && header.valueInfo !== null ? (
          <ContentBlock
            key={index}
            name={`Header ${header.key}`}
            text={header.value}
            info={header.valueInfo}
          />
        ) : (
          <p key={index} className="text-xs wrap-anywhere">
            <span className="font-semibold">
              Header <Name>{header.key}</Name>
            </span>{' '}
            <span className="text-muted">null</span>
          </p>
        ),
      )}
      {headerCount > headers.length && (
        <p className="text-xs text-warning">
          {counted(headerCount - headers.length, 'more header')} did not fit.
        </p>
      )}
      {groupSkips !== null && groupSkips > 1 && (
        <p className="text-xs text-muted">
          Moving the group past this record also skips {counted(groupSkips - 1, 'earlier record')} of this
          partition, shown above.
        </p>
      )}
      <div className="mt-1 flex flex-wrap gap-2">
        <CopyButton text={String(offset)} label="Copy the offset" size="sm" />
        <CopyButton text={link} label="Copy a link" size="sm" />
        {group !== null && groupSkips !== null && (
          <ButtonLink
            size="sm"
            page="/reset"
            params={{ group, topic: `${topic}:${partition}`, mode: 'offset', value: String(offset + 1n) }}
          >
            Preview moving the group past{' '}
            {groupSkips === 1 ? 'this record' : `${formatCount(groupSkips)} records`}…
          </ButtonLink>
        )}
      </div>
    </div>
  );
}
