import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type LineCounter } from 'yaml';
import { z } from 'zod';
import { Failure } from '@/lib/errors';
import { LookAlikes } from '@/lib/model/look-alikes';
import { listed } from '@/lib/text/words';
import { configKeys } from './json-schema';

type Path = readonly PropertyKey[];

interface Mistake {
  /** What the message names. */
  path: Path;
  /** An unknown key within it, whose line is the one to show. */
  key?: string;
  message: string;
}

const MOST_MISTAKES = 5;

/** The keys whose value names something outside the file, and is no secret. */
const REFERENCE = /^(env|file|\w+File|commandConfig)$/;

/** What `underItem` puts in front. */
const UNDER_ITEM = /^\w+\[\d+\]: /;

function sentence({ path, message }: Mistake): string {
  return path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message;
}

class RefusedSettings extends Failure {
  constructor(
    origin: string,
    readonly mistakes: readonly Mistake[],
  ) {
    super('bad-input', 'bad-config', `${origin}: ${mistakes.map(sentence).join('; ')}`);
  }
}

/** A key spelled almost like it, else the place where it is a key, else all that could stand here. */
function adviceOn(key: string, path: Path, known: readonly string[]): string {
  const split = known.map((full) => ({
    parent: full.slice(0, Math.max(full.lastIndexOf('.'), 0)),
    name: full.slice(full.lastIndexOf('.') + 1),
  }));
  const here = z.core.toDotPath(path).replace(/\[\d+\]/g, '[]');
  const siblings = split.filter(({ parent }) => parent === here).map(({ name }) => name);
  const [alike] = new LookAlikes(siblings).of(key);
  if (alike !== undefined) return `. Did you mean "${alike}"?`;
  const [home, ...others] = split.filter(({ name }) => name === key);
  if (home && others.length === 0 && home.parent !== here) {
    return `. It belongs ${home.parent ? `under ${home.parent}` : 'at the top level'}`;
  }
  return siblings.length > 0 ? `. The keys here are ${listed(siblings, siblings.length)}` : '';
}

/** What the schema refused. `origin` names where the settings came from. */
export function refusedSettings(origin: string, { issues }: z.ZodError): Failure {
  const known = configKeys();
  const unknownKeys = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' ? issue.keys.map((key) => ({ path: issue.path, key })) : [],
  );
  // An unknown key comes first, since a missing one is often the same mistake.
  const mistakes: Mistake[] = [
    ...unknownKeys.slice(0, MOST_MISTAKES).map(({ path, key }) => ({
      path,
      key,
      message: `Unrecognized key: "${key}"${adviceOn(key, path, known)}`,
    })),
    ...issues.flatMap(({ code, path, message }) => (code === 'unrecognized_keys' ? [] : { path, message })),
  ];
  return new RefusedSettings(origin, mistakes.slice(0, MOST_MISTAKES));
}

interface Entry {
  path: Path;
  offset: number;
  value: unknown;
}

/** Every key and list item, in the order of the file. What an alias stands for is listed at its anchor. */
function entriesOf(node: unknown, path: Path = []): Entry[] {
  const children = isMap(node)
    ? node.items.map(({ key, value }) => ({
        step: String(isScalar(key) ? key.value : key),
        start: key,
        value,
      }))
    : isSeq(node)
      ? node.items.map((value, step) => ({ step, start: value, value }))
      : [];
  return children.flatMap(({ step, start, value }) => [
    { path: [...path, step], offset: (isNode(start) && start.range?.[0]) || 0, value },
    ...(isAlias(value) ? [] : entriesOf(value, [...path, step])),
  ]);
}

/** The entry at this dotted path or, for a key that is missing, the nearest one around it. */
function entryAt(entries: readonly Entry[], dotted: string): Entry | undefined {
  return entries.findLast(({ path }) => {
    const own = z.core.toDotPath(path);
    return dotted.startsWith(own) && /^($|[.[:])/.test(dotted.slice(own.length));
  });
}

/** The variable or file that a message is about. Of `ca.pem` and `old-ca.pem`, the longer match is meant. */
function referenceIn(entries: readonly Entry[], message: string): Entry | undefined {
  const matches = entries.flatMap((entry) => {
    if (!REFERENCE.test(String(entry.path.at(-1))) || !isScalar(entry.value)) return [];
    const name = String(entry.value.value).replace(/^(\.\.?\/)+/, '');
    const isNamed = [' ', '/'].some((before) =>
      [' ', ',', ':'].some((after) => ` ${message} `.includes(before + name + after)),
    );
    return isNamed ? [{ entry, length: name.length }] : [];
  });
  return matches.sort((a, b) => b.length - a.length)[0]?.entry;
}

/** Runs `resolve`, and adds the file, the line and the key to what it refuses. */
export function withLines<Result>(
  file: string,
  document: Document,
  lines: LineCounter,
  resolve: () => Result,
): Result {
  try {
    return resolve();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const entries = entriesOf(document.contents);
    const placed = (entry: Entry | undefined, text: string): string =>
      `${file}${entry ? `, line ${lines.linePos(entry.offset).line}` : ''}: ${text}`;
    if (error instanceof RefusedSettings) {
      const sentences = error.mistakes.map((mistake) => {
        const path = mistake.key === undefined ? mistake.path : [...mistake.path, mistake.key];
        return placed(entryAt(entries, z.core.toDotPath(path)), sentence(mistake));
      });
      throw new Failure(error.kind, error.code, sentences.join('; '));
    }
    const { message } = error;
    const reference = referenceIn(entries, message);
    const text = reference
      ? placed(reference, sentence({ path: reference.path, message: message.replace(UNDER_ITEM, '') }))
      : placed(entryAt(entries, message), message);
    throw new Failure(error.kind, error.code, text);
  }
}

/** Names the list item that `resolve` refuses. A cluster given by flags has no place in a file. */
export function underItem<Result>(list: string, index: number | null, resolve: () => Result): Result {
  try {
    return resolve();
  } catch (error) {
    if (!(error instanceof Failure) || index === null) throw error;
    throw new Failure(error.kind, error.code, `${list}[${index}]: ${error.message}`);
  }
}
