import { RE2JS } from 're2js';
import { messageOf } from '@/lib/errors';
import { LIMITS } from '@/lib/limits';
import { formatCount } from '@/lib/text/words';
import type { Client, Profile } from './profile';
import type { Snapshot } from './snapshot';

/** Matching takes time in step with this, and `x{1000}` makes a short pattern large. */
const LARGEST_PROGRAM = 2 * LIMITS.patternLength;

const LOOKAROUND_OR_BACKREFERENCE = /\(\?<?[=!]|\\[1-9]/;

/** These look for the pattern anywhere in a topic's name. */
const SEARCHING_CLIENTS: readonly (Client | null)[] = ['kafkajs', 'franz-go'];

export type Subscription = Pick<Profile, 'topics' | 'pattern' | 'client'>;

/** Why this cannot be a subscription pattern, or null if it can. */
export function patternProblem(pattern: string): string | null {
  if (pattern.length > LIMITS.patternLength) {
    return `The limit for a pattern is ${formatCount(LIMITS.patternLength)} characters`;
  }
  try {
    return RE2JS.compile(pattern).programSize() > LARGEST_PROGRAM
      ? 'This pattern repeats too much to be matched quickly. Use * or + in place of large counts'
      : null;
  } catch (error) {
    return LOOKAROUND_OR_BACKREFERENCE.test(pattern)
      ? 'Lookaround and backreferences are not supported. Write the pattern without them, or list the topics'
      : `Expected a regular expression, such as orders\\..* (${messageOf(error)})`;
  }
}

/** Java matches the whole name. A leading `^` is how librdkafka marks a pattern, which then needs no `$`. */
function matchesWholeName(pattern: string, client: Client | null): boolean {
  if (SEARCHING_CLIENTS.includes(client)) return false;
  return !(pattern.startsWith('^') && (client === 'librdkafka' || client === null));
}

export function patternMatcher(pattern: string, client: Client | null): (topic: string) => boolean {
  const compiled = RE2JS.compile(pattern);
  return matchesWholeName(pattern, client)
    ? (topic) => compiled.testExact(topic)
    : (topic) => compiled.test(topic);
}

/** Many groups share a pattern, so each is matched against a scan's topics once. */
const matched = new WeakMap<Snapshot['topics'], Map<string, readonly string[]>>();

/** Consumers leave Kafka's internal topics out of a pattern. */
export function topicsMatching({ topics }: Snapshot, pattern: string, client: Client | null): readonly string[] {
  const known = matched.get(topics) ?? new Map<string, readonly string[]>();
  matched.set(topics, known);
  const key = `${matchesWholeName(pattern, client)} ${pattern}`;
  let names = known.get(key);
  if (!names) {
    const matches = patternMatcher(pattern, client);
    names = [...topics.values()].flatMap(({ name, internal }) => (!internal && matches(name) ? name : []));
    known.set(key, names);
  }
  return names;
}

/** The existing topics that a subscription names or matches. */
export function subscribedTopics(
  snapshot: Snapshot,
  { topics, pattern, client }: Subscription,
): readonly string[] {
  const matching = pattern === null ? [] : topicsMatching(snapshot, pattern, client);
  if (topics.length === 0) return matching;
  return [...new Set([...topics.filter((topic) => snapshot.topics.has(topic)), ...matching])];
}
