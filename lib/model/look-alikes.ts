/** A change to a shorter word is more often meant (`eu` and `us`, `blue-a` and `blue-b`) than mistyped. */
const WORD = /^\p{L}{4,40}$/u;
const SHORTENED_WORD = /^\p{L}{3,40}$/u;
const LONGEST_ID = 255;
const MOST_PER_SPELLING = 20;

/**
 * Finds ids that differ only in letter case, in separators, or by one slip in one word. Parts with a digit
 * must agree exactly, which leaves out numbered siblings and random suffixes. It compares words, through
 * an index, and never ids pair by pair.
 */
export class LookAlikes {
  readonly #bySpelling = new Map<string, string[]>();
  /** From a word, and from each way to drop one letter of it, to the word. */
  readonly #byRemainder = new Map<string, string[]>();
  readonly #slips = new Map<string, readonly string[]>();
  readonly #found = new Map<string, readonly string[]>();

  constructor(ids: Iterable<string>) {
    const words = new Set<string>();
    for (const id of ids) {
      const parts = partsOf(id);
      if (parts.length > 0) add(this.#bySpelling, spellingOf(parts), id);
      for (const part of parts) words.add(part);
    }
    for (const word of words) {
      if (SHORTENED_WORD.test(word)) for (const rest of remainders(word)) add(this.#byRemainder, rest, word);
    }
  }

  /** The id need not be among those indexed. */
  of(id: string): readonly string[] {
    let found = this.#found.get(id);
    if (!found) this.#found.set(id, (found = this.#search(id)));
    return found;
  }

  #search(id: string): string[] {
    const parts = partsOf(id);
    const spellings = parts.flatMap((part, i) =>
      this.#slipsOf(part).map((word) => spellingOf(parts.with(i, word))),
    );
    return [spellingOf(parts), ...spellings]
      .flatMap((spelling) => this.#bySpelling.get(spelling) ?? [])
      .filter((other) => other !== id);
  }

  #slipsOf(word: string): readonly string[] {
    if (!SHORTENED_WORD.test(word)) return [];
    let slips = this.#slips.get(word);
    if (!slips) {
      const near = new Set([...remainders(word)].flatMap((rest) => this.#byRemainder.get(rest) ?? []));
      this.#slips.set(word, (slips = [...near].filter((other) => isSlip(word, other))));
    }
    return slips;
  }
}

function add(index: Map<string, string[]>, key: string, value: string): void {
  const values = index.get(key);
  if (!values) index.set(key, [value]);
  else if (values.length < MOST_PER_SPELLING) values.push(value);
}

function partsOf(id: string): string[] {
  if (id.length > LONGEST_ID) return [];
  const spaced = id.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
  return spaced.match(/[\p{L}\p{N}\p{S}]+/gu) ?? [];
}

/** Without separators, but for one between numbers: `1-23` is not `12-3`. */
function spellingOf(parts: readonly string[]): string {
  return parts.join(' ').replace(/(?<!\d) | (?!\d)/g, '');
}

function remainders(word: string): Set<string> {
  const rests = new Set([word]);
  if (WORD.test(word)) for (let i = 0; i < word.length; i++) rests.add(word.slice(0, i) + word.slice(i + 1));
  return rests;
}

/** One letter added, dropped, changed or swapped with the next. A changed last letter counts siblings. */
function isSlip(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  if (short === long || !WORD.test(long)) return false;
  let i = 0;
  while (short[i] === long[i]) i += 1;
  if (short.length < long.length) return short.slice(i) === long.slice(i + 1);
  if (short.slice(i + 1) === long.slice(i + 1)) return i < long.length - 1;
  return short[i] === long[i + 1] && short[i + 1] === long[i] && short.slice(i + 2) === long.slice(i + 2);
}
