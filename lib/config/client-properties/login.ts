import type { Failure } from '@/lib/errors';
import type { Settings } from './tls';
import { parseJaas } from './jaas';
import type { PropertyFile } from './property-file';

/** The login module in `sasl.jaas.config`, if there is one. Its options are asked for as the file's keys are. */
export class Login implements Settings {
  readonly module: string | undefined;
  private readonly options: ReadonlyMap<string, string> = new Map();
  private readonly asked = new Set<string>();

  constructor(private readonly file: PropertyFile) {
    const text = file.get('sasl.jaas.config');
    if (text === undefined) return;
    const login = parseJaas(text);
    if ('fault' in login) throw file.failure(`sasl.jaas.config ${login.fault}.`);
    this.module = login.module;
    this.options = login.options;
  }

  get names(): string[] {
    return [...this.options.keys()];
  }

  get unusedNames(): string[] {
    return this.names.filter((name) => !this.asked.has(name));
  }

  find(...spellings: string[]): { key: string; value: string } | undefined {
    const found = spellings.flatMap((spelling) => {
      const name = this.options.has(spelling) ? spelling : spelling.toLowerCase();
      const [key, value] = [`${spelling} in sasl.jaas.config`, this.options.get(name)];
      this.asked.add(name);
      return value ? { key, value } : [];
    })[0];
    return found && { key: found.key, value: this.file.filled(`The ${found.key}`, found.value) };
  }

  get(...spellings: string[]): string | undefined {
    return this.find(...spellings)?.value;
  }

  locate(path: string): string {
    return this.file.locate(path);
  }

  failure(sentence: string): Failure {
    return this.file.failure(sentence);
  }
}
