'use client';

import { parseAsBoolean, parseAsInteger, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/query/cluster';
import { QueryView } from '@/components/query/query-view';
import { useApiQuery } from '@/components/query/use-api';
import { RulerLegend } from '@/components/ruler/ruler';
import { Button } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/headings';
import { Notice } from '@/components/ui/notice';
import type { ResponseOf } from '@/lib/api/endpoint';
import { listFindings } from '@/lib/api/groups';
import { LIMITS } from '@/lib/limits';
import { counted, formatCount } from '@/lib/text/words';
import { FindingList } from './finding-list';
import { GroupList } from './group-list';

const FIRST_FINDINGS = 8;
const MORE_FINDINGS = 50;

function headline({ groupCount, groupsNeedingAttention: needy }: ResponseOf<typeof listFindings>): string {
  if (groupCount === 0) return 'No consumer groups were found';
  if (needy === 0)
    return `${groupCount === 1 ? 'The one group needs no' : `None of ${formatCount(groupCount)} groups needs`} attention`;
  return `${formatCount(needy)} of ${counted(groupCount, 'group')} ${needy === 1 ? 'needs' : 'need'} attention`;
}

export function TriagePage(): ReactNode {
  const { name: cluster } = useCluster();
  const [wanted, setWanted] = useQueryState('findings', parseAsInteger.withDefault(FIRST_FINDINGS));
  const [showMinor, setShowMinor] = useQueryState('minor', parseAsBoolean.withDefault(false));
  const limit = Math.min(Math.max(wanted, 1), LIMITS.pageRows);
  const query = useApiQuery(listFindings, { cluster, query: { limit } }, { keepPrevious: true });

  function toggleMinor(): void {
    void setShowMinor(!showMinor);
    void setWanted(showMinor ? null : limit + MORE_FINDINGS);
  }

  return (
    <QueryView query={query} what="the findings">
      {(answer) => {
        const { findings, severityCounts, groupCount } = answer;
        const minor = severityCounts.info;
        const shown = showMinor ? findings : findings.filter(({ severity }) => severity !== 'info');
        const left = answer.total - (showMinor ? 0 : minor) - shown.length;
        return (
          <>
            <PageHeader
              title={headline(answer)}
              actions={shown.length > 0 && <RulerLegend also={['uncommitted', 'beyond']} />}
            />
            {shown.length > 0 && <FindingList findings={shown} />}
            {shown.length === 0 && groupCount > 0 && (
              <Notice tone="good">No commit is below its log start or beyond its end.</Notice>
            )}
            {(left > 0 || minor > 0) && (
              <div className="-mt-1 flex flex-wrap items-center gap-2">
                {left > 0 && (
                  <Button
                    size="sm"
                    disabled={limit === LIMITS.pageRows}
                    onClick={() => void setWanted(limit + MORE_FINDINGS)}
                  >
                    {counted(left, 'more finding')}
                  </Button>
                )}
                {minor > 0 && (
                  <Button size="sm" variant="ghost" aria-expanded={showMinor} onClick={toggleMinor}>
                    {showMinor ? 'Hide' : 'Show'} {counted(minor, 'minor finding')}
                  </Button>
                )}
              </div>
            )}
            <GroupList />
          </>
        );
      }}
    </QueryView>
  );
}
