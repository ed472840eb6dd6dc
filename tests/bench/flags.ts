import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { durationSchema } from '@/lib/model/values';
import { MOVING, SIZES, type Moving, type Size } from './cluster/layout';
import { PARTS, type Choice } from './run';

const SIZE_NAMES = Object.keys(SIZES) as Size[];
/** A trend needs a few minutes after the warm-up. */
const SHORTEST_SOAK_MINUTES = 4;

export interface Flags {
  sizes: Size[];
  parts: readonly Choice[];
  kminion?: string;
  moving: Moving;
  repeats?: number;
  timeout: number;
  /** In minutes. */
  soak?: number;
  json: string;
  hold?: Size;
  wide?: true;
  port?: number;
}

/** Gives the chosen ones in the order of `all`. */
function someOf<Name extends string>(all: readonly Name[]): (text: string) => Name[] {
  return (text) => {
    const chosen = new Set(text.split(','));
    const known = all.filter((name) => chosen.has(name));
    if (known.length < chosen.size) throw new InvalidArgumentError(`Choose from ${all.join(', ')}.`);
    return known;
  };
}

function choices(text: string): Choice[] {
  return text.split(',').map((choice) => {
    const [part = '', size] = choice.split(':');
    return { part: someOf(PARTS)(part)[0]!, size: size === undefined ? size : someOf(SIZE_NAMES)(size)[0] };
  });
}

function existingFile(path: string): string {
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file.');
  return resolve(path);
}

/** Why a part that was asked for by name would not run. */
function whyNotRun({ part, size }: Choice, { sizes, kminion }: Flags): string | null {
  if (part === 'scrape' && !kminion) return 'scrape needs --kminion';
  if (size && !sizes.includes(size)) return `${size} is not among --sizes`;
  const wide = part === 'pages' || part === 'reset';
  return wide && size && size !== sizes.at(-1) ? `${part} runs only at the largest size` : null;
}

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function duration(text: string): number {
  const ms = durationSchema.safeParse(text).data;
  if (!ms) throw new InvalidArgumentError('Give a duration, such as 20m.');
  return ms;
}

function soakMinutes(text: string): number {
  const minutes = Math.ceil(duration(text) / 60_000);
  if (minutes < SHORTEST_SOAK_MINUTES)
    throw new InvalidArgumentError(`Give at least ${SHORTEST_SOAK_MINUTES}m.`);
  return minutes;
}

export function readFlags(): Flags {
  const command = new Command('npm run bench --')
    .description(
      "Seeds a throwaway broker, and measures offsetscope beside Kafka's tool, franz-go's kadm and kminion.",
    )
    .option('--sizes <list>', `some of ${SIZE_NAMES.join()}`, someOf(SIZE_NAMES), ['usual', 'ten-times'])
    .addOption(
      new Option('--parts <list>', `some of ${PARTS.join()}; cold:usual runs a part at one size only`)
        .argParser(choices)
        .default(
          PARTS.map((part) => ({ part })),
          'all',
        ),
    )
    .option('--kminion <path>', 'a kminion binary, for the part scrape', existingFile)
    .addOption(
      new Option('--moving <commits>', 'some is a twentieth of the commits').choices(MOVING).default('some'),
    )
    .option('--repeats <count>', "for every part and peer, in place of each one's own number", positive)
    .addOption(
      new Option('--timeout <duration>', 'for one run of a contender')
        .argParser(duration)
        .default(600_000, '10m'),
    )
    .addOption(
      new Option('--soak <duration>', "only watch the server's memory, at the largest size")
        .argParser(soakMinutes)
        .conflicts(['parts', 'repeats']),
    )
    .option('--json <file>', 'where the results go', '.cache/bench.json')
    .addOption(
      new Option('--hold <size>', 'only seed the broker, and keep it live until interrupted')
        .choices(SIZE_NAMES)
        .conflicts(['sizes', 'parts', 'repeats', 'soak']),
    )
    .option('--wide', 'with --hold: add the group with 5,000 partitions')
    .option('--port <port>', "the broker's port", positive)
    .parse();
  const flags = command.opts<Flags>();
  for (const choice of command.getOptionValueSource('parts') === 'cli' ? flags.parts : []) {
    const reason = whyNotRun(choice, flags);
    if (reason) command.error(`error: ${reason}`);
  }
  return flags;
}
