'use client';

import { ChevronDown, ChevronRight } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { ExplainLink } from '@/components/explain/explain-link';
import { useCluster } from '@/components/query/cluster';
import { QueryView } from '@/components/query/query-view';
import { RulerLegend } from '@/components/ruler/ruler';
import { Button } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/headings';
import { Notice } from '@/components/ui/notice';
import { Ago } from '@/components/ui/time';
import { LIMITS } from '@/lib/limits';
import { wantsAttention, type Finding } from '@/lib/monitor/findings/finding';
import { counted, formatCount } from '@/lib/text/words';
import { FindingList } from './finding-list';
import { useFindings, type FindingsAnswer } from './use-findings';
import { FIRST_FINDINGS } from './view';

const MORE_FINDINGS = 50;

/** The server lists what wants attention, then the minor, then the held; each fold is one stretch of that. */
interface Fold {
  name: 'minor' | 'held';
  words: string;
  offset: number;
  count: number;
  has: (finding: Finding) => boolean;
}

function foldsOf({ severityCounts: { critical, warning, info }, total }: FindingsAnswer): Fold[] {
  const urgent = critical + warning;
  const held = total - urgent - info;
  const folds: Fold[] = [
    {
      name: 'minor',
      words: counted(info, 'minor finding'),
      offset: urgent,
      count: info,
      has: ({ severity, hold }) => severity === 'info' && !hold,
    },
    {
      name: 'held',
      words: `${formatCount(held)} acknowledged or silenced`,
      offset: urgent + info,
      count: held,
      has: ({ hold }) => hold !== undefined,
    },
  ];
  return folds.filter(({ count }) => count > 0);
}

function headline({ groupCount, groupsNeedingAttention: needy }: FindingsAnswer): string {
  if (groupCount === 0) return 'No consumer groups have been seen';
  return `${formatCount(needy)} of ${counted(groupCount, 'group')} ${needy === 1 ? 'needs' : 'need'} attention`;
}

export function TriageFindings({
  everywhere,
  scopePicker,
}: {
  everywhere: boolean;
  scopePicker: ReactNode;
}): ReactNode {
  const [limit, setLimit] = useState(FIRST_FINDINGS);
  const [open, setOpen] = useQueryState('unfold', parseAsStringLiteral(['minor', 'held']));
  const query = useFindings(everywhere, { offset: 0, limit });
  return (
    <QueryView query={query} what="the findings">
      {(answer) => {
        const urgent = answer.findings.filter(wantsAttention);
        const folds = foldsOf(answer);
        const unfolded = folds.find(({ name }) => name === open);
        const left = answer.severityCounts.critical + answer.severityCounts.warning - urgent.length;
        return (
          <>
            <PageHeader
              title={headline(answer)}
              actions={
                <>
                  {urgent.length > 0 && <RulerLegend also={['uncommitted', 'beyond']} />}
                  <ExplainLink className="md:ml-3" />
                </>
              }
            >
              {scopePicker}
            </PageHeader>
            {everywhere && <ClusterGaps />}
            {urgent.length > 0 && <FindingList findings={urgent} />}
            <div className="-mt-1 flex flex-wrap gap-2 empty:hidden">
              <More left={left} limit={limit} onMore={setLimit} />
              {folds.map(({ name, words }) => (
                <Button
                  key={name}
                  size="sm"
                  variant="ghost"
                  aria-expanded={open === name}
                  onClick={() => void setOpen(open === name ? null : name)}
                >
                  {open === name ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
                  {words}
                </Button>
              ))}
            </div>
            {unfolded && <Unfolded key={unfolded.name} everywhere={everywhere} fold={unfolded} />}
          </>
        );
      }}
    </QueryView>
  );
}

function Unfolded({ everywhere, fold }: { everywhere: boolean; fold: Fold }): ReactNode {
  const [limit, setLimit] = useState(FIRST_FINDINGS);
  const query = useFindings(everywhere, { offset: fold.offset, limit });
  return (
    <QueryView query={query} what="these findings">
      {({ findings }) => (
        <>
          <FindingList label={fold.words} findings={findings.filter(fold.has)} />
          <More left={fold.count - limit} limit={limit} onMore={setLimit} />
        </>
      )}
    </QueryView>
  );
}

function More({
  left,
  limit,
  onMore,
}: {
  left: number;
  limit: number;
  onMore: (limit: number) => void;
}): ReactNode {
  if (left <= 0) return null;
  return (
    <Button
      size="sm"
      className="self-start"
      disabled={limit === LIMITS.pageRows}
      onClick={() => onMore(Math.min(limit + MORE_FINDINGS, LIMITS.pageRows))}
    >
      {counted(left, 'more finding')}
    </Button>
  );
}

/** No finding on a cluster means nothing unless it has a whole and recent scan. */
function ClusterGaps(): ReactNode {
  const gaps = useCluster().all.filter(({ health }) => health.status !== 'ok');
  if (gaps.length === 0) return null;
  return (
    <Notice tone="warning" title="Some findings may be missing">
      <ul>
        {gaps.map(({ name, health: { status, scannedAt } }) => (
          <li key={name}>
            <b className="font-medium">{name}</b> {status === 'starting' && 'has not been scanned yet.'}
            {status === 'unreachable' && 'cannot be reached, and has no scan.'}
            {status === 'partial' && 'was scanned only in part.'}
            {status === 'stale' && scannedAt && (
              <>
                was last scanned <Ago value={scannedAt} />.
              </>
            )}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
