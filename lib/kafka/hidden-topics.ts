import { randomUUID } from 'node:crypto';
import { ERROR } from './faults';
import type { Operation } from './operation';
import { DescribeAcls } from './protocol/cluster-apis';

const ANY = 1;
const TOPIC = 2;
const PREFIXED = 4;
const LONGEST_TOPIC_NAME = 249;

const EVERY_TOPIC_ACL = {
  resourceType: TOPIC,
  name: null,
  patternType: ANY,
  principal: null,
  host: null,
  operation: ANY,
  permission: ANY,
};

/**
 * Kafka leaves out a topic that may not be described, and its commits, without a word. But it answers "not
 * authorised" for any such name, existing or not. So one name is tried for each ACL, and one that no ACL names.
 */
export async function mayHideTopics(operation: Operation): Promise<boolean> {
  const acls = await operation.readAny(async (connection) =>
    connection.versionOf(DescribeAcls) === null ? null : connection.send(DescribeAcls, EVERY_TOPIC_ACL),
  );
  if (acls?.error === ERROR.SECURITY_DISABLED) return false;
  if (acls?.error !== ERROR.NONE) return true;
  const stranger = randomUUID();
  const names = acls.resources
    .filter(({ name }) => name !== '*')
    .map(({ name, patternType }) =>
      patternType === PREFIXED ? (name + stranger).slice(0, LONGEST_TOPIC_NAME) : name,
    );
  const { topics } = await operation.metadata([...new Set([stranger, ...names])]);
  return topics.some(({ error }) => error === ERROR.TOPIC_AUTHORIZATION_FAILED);
}
