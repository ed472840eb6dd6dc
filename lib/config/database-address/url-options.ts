import { Failure } from '@/lib/errors';
import { listed } from '@/lib/text/words';

/** Its message ends a sentence that begins with "A url of the projection store". It never quotes a value. */
export class BadUrl extends Failure {
  constructor(message: string) {
    super('bad-input', 'bad-config', message);
  }
}

interface Option {
  name: string;
  value: string;
  /** It may be the rest of a password that holds `&` or `?`. */
  secret: boolean;
}

export interface Syntax {
  ignoresCase: boolean;
  percentEncoded: boolean;
}

const decoded = (text: string): string => new URLSearchParams(`text=${text}`).get('text') ?? '';

/** A URL's query. Each option has to be taken by something that knows it, or the URL is refused. */
export class UrlOptions {
  readonly #left = new Map<string, Option>();

  constructor(
    query: string,
    private readonly syntax: Syntax,
  ) {
    let afterPassword = false;
    for (const pair of query.split('&').filter(Boolean)) {
      const [name = '', ...rest] = pair
        .split('=')
        .map((text) => (syntax.percentEncoded ? decoded(text) : text));
      const secret = afterPassword || rest.length === 0 || !/^[a-z][\w.]{0,60}$/i.test(name);
      const option = { name, value: rest.join('='), secret };
      if ((this.#left.get(this.#key(name)) ?? option).value !== option.value)
        throw new BadUrl(`gives ${inWords(option)} twice, with different values.`);
      this.#left.set(this.#key(name), option);
      afterPassword = /password/i.test(name);
    }
  }

  /** The value under any of an option's spellings. */
  take(...names: string[]): string | undefined {
    const values = new Set(names.flatMap((name) => this.#left.get(this.#key(name))?.value ?? []));
    if (values.size > 1) throw new BadUrl(`gives ${listed(names, 9)} different values.`);
    for (const name of names) this.#left.delete(this.#key(name));
    return [...values][0];
  }

  /** `meanings` is keyed by the value in lower case. */
  choose<Meaning>(name: string, meanings: Record<string, Meaning>): Meaning | undefined {
    const value = this.take(name)?.toLowerCase();
    if (value === undefined) return undefined;
    if (Object.hasOwn(meanings, value)) return meanings[value];
    const known = Object.keys(meanings).filter(Boolean).join(', ');
    throw new BadUrl(`gives ${name} a value that offsetscope cannot apply. It takes: ${known}.`);
  }

  /** The drivers take an option without a value as true. */
  flag(name: string): boolean | undefined {
    return this.choose(name, { true: true, false: false, yes: true, no: false, 1: true, 0: false, '': true });
  }

  /** Moves options into the URL that our own driver gets. */
  passOn(names: readonly string[], url: URL): void {
    for (const name of names) {
      const value = this.take(name);
      if (value !== undefined) url.searchParams.set(name, value);
    }
  }

  refuseAllBut(harmless: readonly string[]): void {
    for (const name of harmless) this.take(name);
    if (this.#left.size === 0) return;
    const names = listed([...new Set([...this.#left.values()].map(inWords))], 9);
    throw new BadUrl(
      `has ${names}, which offsetscope cannot apply. Ignoring an option could read other tables, or connect less safely. Remove it if it does neither.`,
    );
  }

  #key(name: string): string {
    return this.syntax.ignoresCase ? name.toLowerCase() : name;
  }
}

function inWords({ name, secret }: Option): string {
  return secret
    ? 'an option that is not named here, since it may be part of the password'
    : `the option ${name}`;
}

export const words = (text: string): string[] => text.trim().split(/\s+/);
