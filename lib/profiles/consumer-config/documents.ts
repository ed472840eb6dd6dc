import { parseLines } from 'dot-properties';
import { LineCounter, parseAllDocuments } from 'yaml';
import { Failure } from '@/lib/errors';

const DEEPEST = 16;

/**
 * From a key to its value. Keys are in lower case without separators, so that `auto-offset-reset`,
 * `autoOffsetReset`, `AUTO_OFFSET_RESET` and `auto.offset.reset` are one, as they are to Spring.
 */
export type Settings = ReadonlyMap<string, string>;

export interface Documents {
  /** In order. Spring reads several from one file. */
  documents: Settings[];
  /** A dictionary in a program, as the librdkafka bindings take. */
  isDictionary: boolean;
}

type Pair = readonly [key: string, value: string];

/** `'group.id': 'billing'` in Python, Go or JSON, and `put("group.id", "billing")` in Java or Rust. */
const QUOTED_PAIR = /["']([\w.]{1,100})["'] *[:,] *("[^"\n]*"|'[^'\n]*'|[\w.$]+)/g;
const QUOTED_KAFKA_KEY = /["'](?:group\.id|auto\.offset\.reset|bootstrap\.servers)["'] *[:,]/;
const NESTING = /^[ \t]*[\w.-]+:(?:[ \t]+[&#].*|[ \t]*)$/m;
const FIRST_YAML_LINE = /^[ \t]*(?:[\w.-]+:(?:\s|$)|[{"']|---)/m;

/** No message quotes the text, which may hold secrets. */
export function badPaste(message: string): Failure {
  return new Failure('bad-input', 'bad-consumer-config', message);
}

export function readDocuments(pasted: string): Documents {
  const text = pasted
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\u00a0/g, ' ')
    .replace(/^```.*$/gm, '');
  if (QUOTED_KAFKA_KEY.test(text) && !NESTING.test(text)) {
    return { documents: [settingsOf(quotedPairs(text))], isDictionary: text.includes('{') };
  }
  const isYaml = NESTING.test(text) || /^---/m.test(text) || text.trimStart().startsWith('{');
  const documents = isYaml && !isMostlyProperties(text) ? yamlDocuments(text) : propertiesDocuments(text);
  return { documents: documents.map(settingsOf), isDictionary: false };
}

function isMostlyProperties(text: string): boolean {
  const lines = (form: RegExp): number => text.match(form)?.length ?? 0;
  return lines(/^[ \t]*[\w.[\]-]+[ \t]*=/gm) > lines(/^[ \t]*[\w.-]+:/gm);
}

function settingsOf(pairs: readonly Pair[]): Settings {
  return new Map(pairs.map(([key, value]) => [key.toLowerCase().replace(/[^a-z\d]/g, ''), value.trim()]));
}

function unquoted(value: string): string {
  return value.trim().replace(/^(["'])(.*)\1$/s, '$2');
}

function quotedPairs(text: string): Pair[] {
  const code = text.replace(/^[ \t]*(#|\/\/).*$/gm, '');
  return [...code.matchAll(QUOTED_PAIR)].map(([, key = '', value = '']) => {
    const isLiteral = /^["']|^(true|false)$/i.test(value);
    // A variable is as unknown as a placeholder.
    return [key, isLiteral ? unquoted(value).replaceAll('\\\\', '\\') : '${}'];
  });
}

function propertiesDocuments(text: string): Pair[][] {
  return text.split(/^(?:[#!]---|---)[ \t]*$/m).map((document) =>
    parseLines(document.replace(/^[ \t]*(?:export|-X|-) +/gm, '')).flatMap((line): Pair[] => {
      const [key, value = ''] = Array.isArray(line) ? line : [];
      return key === undefined ? [] : [[key, unquoted(value.replace(/ #.*$/s, ''))]];
    }),
  );
}

function yamlDocuments(text: string): Pair[][] {
  const lineCounter = new LineCounter();
  const options = {
    lineCounter,
    schema: 'failsafe',
    merge: true,
    uniqueKeys: false,
    logLevel: 'error',
  } as const;
  // A title or a prompt above the file is blanked, so that line numbers stay true.
  const start = Math.max(text.search(FIRST_YAML_LINE), 0);
  // Maven's `@project.version@` is filled in before Spring reads the file.
  const yaml = text.slice(0, start).replace(/./g, '') + text.slice(start).replace(/: @[\w.-]+@/g, ': ${}');
  return parseAllDocuments(yaml, options).map((document) => {
    const [error] = document.errors;
    if (error) {
      const cause = error.code === 'TAB_AS_INDENT' ? 'is indented with a tab' : 'is not valid';
      throw badPaste(
        `This looks like YAML, but line ${lineCounter.linePos(error.pos[0]).line} ${cause}. Paste the file alone, with its indentation.`,
      );
    }
    try {
      return flatten('', document.toJS(), 0);
    } catch {
      throw badPaste('This YAML has an alias that is not defined, or that repeats or nests too much.');
    }
  });
}

function flatten(key: string, value: unknown, depth: number): Pair[] {
  if (depth > DEEPEST) throw new RangeError('Nested too deeply');
  if (typeof value === 'string') return [[key, value]];
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) {
    // Docker Compose lists its environment as KEY=value.
    const assignments = value.flatMap((item): Pair[] => {
      const [, name, text] = /^([\w.]+)=(.*)$/s.exec(item) ?? [];
      return name === undefined || text === undefined ? [] : [[name, text]];
    });
    return assignments.length > 0 ? assignments : [[key, value.join(',')]];
  }
  return Object.entries(value ?? {}).flatMap(([name, item]) => flatten(`${key}.${name}`, item, depth + 1));
}
