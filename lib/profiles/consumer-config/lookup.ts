import { badPaste, type Settings } from './documents';

/** Settings of other clients, which share names with the consumer's. */
const NOT_THE_CONSUMER = /producer|admin|restoreconsumer|globalconsumer|share/;

/** Where one name is set at several levels, the last of these that matches is the one in force. */
const RANKS = [
  /springkafkaproperties$/,
  /(springkafkaconsumer|^consumer)$/,
  /(springkafkaconsumerproperties|springkafkastreamsproperties|consumeroverride|mainconsumer)$/,
];

const PLACEHOLDER = /\$\{|\{\{|^<.*>$|^\$\w+$/;
const WITH_FALLBACK = /^\$\{[\w.-]+:-?([^:${}]+)\}$/;

/** A setting that is there, but whose value comes from elsewhere. */
export const UNRESOLVED = Symbol('unresolved');
export type Found = string | typeof UNRESOLVED | undefined;

/** Finds settings by their Kafka names, whatever prefix a framework puts in front. It keeps no others. */
export class Lookup {
  readonly notes: string[] = [];
  readonly used = new Set<string>();

  constructor(private readonly settings: Settings) {}

  hasKey(form: RegExp): boolean {
    return [...this.settings.keys()].some((key) => form.test(key));
  }

  /** `under` narrows the prefixes, for a name too common to be taken wherever it stands. */
  find(name: string, under: RegExp = /^/): Found {
    const suffix = name.replace(/\W/g, '');
    const found = [...this.settings].flatMap(([key, value]) => {
      const prefix = key.slice(0, -suffix.length);
      if (!key.endsWith(suffix) || value === '' || !under.test(prefix)) return [];
      if (under.source === '^' && NOT_THE_CONSUMER.test(prefix)) return [];
      this.used.add(key);
      return { value, rank: RANKS.findLastIndex((form) => form.test(prefix)) };
    });
    const top = found.reduce((highest, { rank }) => Math.max(highest, rank), -1);
    const values = new Set(found.filter(({ rank }) => rank === top).map(({ value }) => value));
    if (values.size > 1) {
      throw badPaste(`${name} has ${values.size} different values here. Paste the settings of one consumer.`);
    }
    const [value] = values;
    return value === undefined || !PLACEHOLDER.test(value) ? value : this.#resolve(name, value);
  }

  #resolve(name: string, placeholder: string): Found {
    const fallback = WITH_FALLBACK.exec(placeholder)?.[1];
    this.notes.push(
      fallback === undefined
        ? `${name} is set from a variable, so it was left out. Enter the value that the variable has where the consumer runs.`
        : `${name} is set from a variable. The fallback value was used: check the variable where the consumer runs.`,
    );
    return fallback ?? UNRESOLVED;
  }
}
