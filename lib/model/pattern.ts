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

const MOST_PATTERNS_REMEMBERED = 2_000;

interface Matched {
  tried: ReadonlySet<string>;
  names: readonly string[];
}

const candidates = new WeakMap<Snapshot['topics'], ReadonlySet<string>>();

/** Groups share patterns and scans share topics, so a pattern is tried on each topic once. */
const remembered = new Map<string, Matched>();

/** Consumers leave Kafka's internal topics out of a pattern. */
function candidatesOf({ topics }: Snapshot): ReadonlySet<string> {
  const names =
    candidates.get(topics) ??
    new Set([...topics.values()].flatMap(({ name, internal }) => (internal ? [] : name)));
  candidates.set(topics, names);
  return names;
}

export function topicsMatching(
  snapshot: Snapshot,
  pattern: string,
  client: Client | null,
): readonly string[] {
  const key = `${matchesWholeName(pattern, client)} ${pattern}`;
  const [tried, before] = [candidatesOf(snapshot), remembered.get(key)];
  if (before?.tried === tried) return before.names;
  const [matches, matchedBefore] = [patternMatcher(pattern, client), new Set(before?.names)];
  const names = [...tried].filter((name) =>
    before?.tried.has(name) ? matchedBefore.has(name) : matches(name),
  );
  if (remembered.size >= MOST_PATTERNS_REMEMBERED) remembered.clear();
  remembered.set(key, { tried, names });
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
