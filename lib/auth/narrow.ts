import type { Health } from '@/lib/api/clusters';
import { groupScope, may, mayEverywhere, type GroupScope, type Holder } from '@/lib/api/permissions';
import type { Assessment } from '@/lib/monitor/assessment';
import type { Finding } from '@/lib/monitor/findings/finding';
import type { Problem } from '@/lib/model/snapshot';
import type { Cluster } from '@/lib/runtime/cluster';
import type { Runtime } from '@/lib/runtime/runtime';

/** A look-alike's finding names the other group, which its action leads to or copies from. */
function namesOnly(scope: GroupScope, { kind, group, action }: Finding): boolean {
  const other = kind === 'near-miss' ? (action?.params.value ?? action?.params.id) : group;
  return scope.has(group) && typeof other === 'string' && scope.has(other);
}

function narrowProblems(problems: readonly Problem[], scope: GroupScope): Problem[] {
  return problems.filter(({ group }) => group === undefined || scope.has(group));
}

function narrowAnew(whole: Assessment, scope: GroupScope): Assessment {
  const { snapshot, knowledge } = whole;
  const isShown = (finding: Finding): boolean => namesOnly(scope, finding);
  const groups = new Map(
    [...whole.groups]
      .filter(([id]) => scope.has(id))
      .map(([id, summary]) => [id, { ...summary, findings: summary.findings.filter(isShown) }]),
  );
  return {
    ...whole,
    snapshot: {
      ...snapshot,
      groups: new Map([...snapshot.groups].filter(([id]) => groups.has(id))),
      problems: narrowProblems(snapshot.problems, scope),
    },
    knowledge: {
      ...knowledge,
      profiles: {
        ...knowledge.profiles,
        byId: new Map([...knowledge.profiles.byId].filter(([id]) => scope.has(id))),
      },
    },
    groups,
    findings: whole.findings.filter(isShown),
    readers: new Map(
      [...whole.readers]
        .map(([topic, ids]) => [topic, ids.filter((id) => groups.has(id))] as const)
        .filter(([, ids]) => ids.length > 0),
    ),
  };
}

const narrowed = new WeakMap<Assessment, Map<string, Assessment>>();

/** As if the cluster had no other groups. Worked out once for each assessment and scope. */
export function narrowAssessment(whole: Assessment, scope: GroupScope | null): Assessment {
  if (!scope) return whole;
  const byScope = narrowed.get(whole) ?? new Map<string, Assessment>();
  const view = byScope.get(scope.key) ?? narrowAnew(whole, scope);
  narrowed.set(whole, byScope.set(scope.key, view));
  return view;
}

function narrowCluster(cluster: Cluster, scope: GroupScope | null): Cluster {
  if (!scope) return cluster;
  const whole = cluster.collector;
  const view = {
    get latest(): Assessment | null {
      return whole.latest && narrowAssessment(whole.latest, scope);
    },
    get health(): Health {
      return { ...whole.health, problems: narrowProblems(whole.health.problems, scope) };
    },
    current: async () => narrowAssessment(await whole.current(), scope),
  };
  const collector = new Proxy(whole, {
    get(_, key) {
      const value: unknown = Reflect.get(key in view ? view : whole, key);
      return typeof value === 'function' ? value.bind(whole) : value;
    },
  });
  return { ...cluster, collector };
}

/** The clusters that the holder may read, with collectors that show only the groups that it may. */
export function narrowRuntime(runtime: Runtime, holder: Holder): Runtime {
  if (mayEverywhere(holder, 'read')) return runtime;
  const clusters = [...runtime.clusters]
    .filter(([name]) => may(holder, 'read', name))
    .map(([name, cluster]) => [name, narrowCluster(cluster, groupScope(holder, 'read', name))] as const);
  return { ...runtime, clusters: new Map(clusters) };
}
