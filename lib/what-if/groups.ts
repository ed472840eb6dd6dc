import { requireGroup, type Assessment } from '@/lib/monitor/assessment';
import { subjectOf, type Subject } from '@/lib/monitor/findings/subject';
import type { GroupState } from '@/lib/model/snapshot';

/** A group as its first consumer finds it. `Dead` is Kafka's word for one that does not exist. */
export function absentGroup(id: string): GroupState {
  return {
    id,
    state: 'Dead',
    type: 'classic',
    protocolType: '',
    assignor: null,
    coordinator: null,
    members: [],
    commits: [],
    problem: null,
  };
}

/** The group, or one without commits if it is known not to exist. Fails if the scan cannot tell. */
export function subjectNamed(assessment: Assessment, id: string): Subject {
  const { snapshot, knowledge } = assessment;
  const absent = !snapshot.groups.has(id) && snapshot.problems.length === 0;
  return subjectOf(absent ? absentGroup(id) : requireGroup(assessment, id)[0], snapshot, knowledge);
}
