import { listAllFindings, listFindings } from '@/lib/api/groups';
import type { Assessment } from '@/lib/monitor/assessment';
import {
  countBySeverity,
  findingKey,
  wantsAttention,
  worstFirst,
  type Finding,
  type Severity,
} from '@/lib/monitor/findings/finding';
import { isoTime } from '@/lib/text/time';
import { pageOf } from '../paging';
import { route } from '../route';

interface Counts {
  total: number;
  severityCounts: Record<Severity, number>;
  groupCount: number;
  groupsNeedingAttention: number;
}

function countsOf(assessments: readonly Assessment[]): Counts {
  const sum = (count: (assessment: Assessment) => number): number =>
    assessments.reduce((total, assessment) => total + count(assessment), 0);
  const groupsOf = (findings: readonly Finding[]): number => new Set(findings.map(({ group }) => group)).size;
  return {
    total: sum(({ findings }) => findings.length),
    severityCounts: countBySeverity(assessments.flatMap(({ findings }) => findings)),
    // A group whose commits have vanished is in no scan, and has a finding all the same.
    groupCount: sum(
      ({ groups, findings }) => groups.size + groupsOf(findings.filter(({ group }) => !groups.has(group))),
    ),
    groupsNeedingAttention: sum(({ findings }) => groupsOf(findings.filter(wantsAttention))),
  };
}

export const findingRoutes = [
  route(listFindings, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    const { page, next } = pageOf(assessment.findings, findingKey, query);
    return {
      scannedAt: isoTime(assessment.snapshot.scannedAt),
      findings: page,
      next,
      ...countsOf([assessment]),
    };
  }),

  route(listAllFindings, ({ runtime, query }) => {
    const clusters = [...runtime.clusters.values()];
    const findings = clusters
      .flatMap(
        ({ name, collector }) => collector.latest?.findings.map((finding) => ({ finding, name })) ?? [],
      )
      .sort((a, b) => worstFirst(a.finding, b.finding));
    const { page, next } = pageOf(findings, ({ finding, name }) => `${name} ${findingKey(finding)}`, query);
    return {
      scannedAt: Object.fromEntries(
        clusters.map(({ name, collector }) => [name, collector.health.scannedAt]),
      ),
      findings: page.map(({ finding, name }) => ({ ...finding, cluster: name })),
      next,
      ...countsOf(clusters.flatMap(({ collector }) => collector.latest ?? [])),
    };
  }),
];
