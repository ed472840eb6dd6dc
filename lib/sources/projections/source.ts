import type { GroupState, Problem } from '@/lib/model/snapshot';
import type { Consumers, OffsetSource, Positions, PositionsRequest } from '../source';
import { withMembers } from './as-group';
import type { ProjectionStore } from './sql/store';

function besideGroups(
  projections: readonly GroupState[],
  groups: ReadonlyMap<string, GroupState>,
): Consumers {
  const consumers: GroupState[] = [];
  const problems: Problem[] = [];
  for (const own of projections) {
    // Asked for an id that it does not have, Kafka may answer that it is forbidden.
    const rival = groups.get(own.id);
    if (rival && !rival.problem) {
      const message = `A Kafka group has the id ${own.id}, which hides that projection. Give its store another name.`;
      problems.push({ code: 'unsupported', message, group: own.id });
    } else {
      consumers.push(withMembers(own, groups.get(own.projection?.group ?? own.id)));
    }
  }
  return { consumers, problems };
}

/** Akka and Pekko projections, whose offsets are rows in SQL databases. */
export class ProjectionSource implements OffsetSource {
  constructor(private readonly stores: readonly ProjectionStore[]) {}

  async positions({ scope }: PositionsRequest): Promise<Positions> {
    const scans = await Promise.all(this.stores.map((store) => store.scan(scope.groups)));
    const projections = scans.flatMap(({ groups }) => groups);
    return {
      topicsIfPresent: projections.flatMap(({ commits, traits }) => [
        ...commits.map(({ topic }) => topic),
        ...traits.topics,
      ]),
      needs: projections.flatMap(({ projection }) => projection?.group ?? []),
      result(others) {
        const { consumers, problems } = besideGroups(projections, others);
        return { consumers, problems: [...scans.flatMap((scan) => scan.problems), ...problems] };
      },
    };
  }
}
