import { stripVTControlCharacters } from 'node:util';
import { Option } from 'commander';
import { LOG_LEVELS, type LogLevel } from '@/lib/config/log';
import { log, logFormat, setLogFormat, type LogFormat } from '@/lib/log';
import { version } from '@/lib/version';
import { tell } from './output';

export interface LogOptions {
  logLevel?: LogLevel;
  logFormat?: LogFormat;
}

export function logLevelOption(): Option {
  return new Option('--log-level <level>', 'the lowest level to log (default: info)')
    .choices(LOG_LEVELS)
    .env('OFFSETSCOPE_LOG_LEVEL');
}

export function logFormatOption(): Option {
  return new Option(
    '--log-format <format>',
    'the format of the log on stderr (default: text on a terminal, else json)',
  )
    .choices(['json', 'text'])
    .env('OFFSETSCOPE_LOG_FORMAT');
}

/** Node, Next, kafkajs and our own messages all end up at `stderr.write`, so that is where they become entries. */
function logWhatOthersWrite(): void {
  process.stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = stripVTControlCharacters(Buffer.from(chunk).toString()).trim();
    if (text) log[/^(⨯|\w*Error\b)/.test(text) ? 'error' : 'warn'](text);
    const written = rest.at(-1);
    if (typeof written === 'function') queueMicrotask(() => written());
    return true;
  };
  process.on('uncaughtExceptionMonitor', (error) => {
    // With no handler Node would print the stack itself, past `stderr.write`.
    if (process.listenerCount('uncaughtException') > 0) return;
    log.fatal({ err: error }, 'crashed');
    process.exit(1);
  });
}

/** Comes before the configuration is read, so that a mistake in it is an entry too. */
export function startLogging(options: LogOptions): void {
  if (options.logFormat) setLogFormat(options.logFormat);
  if (logFormat() === 'json') logWhatOthersWrite();
}

/** The log outlives the process and has many readers, so a link with a token in it stays out. */
export function announce(url: string, link: string = url): void {
  if (logFormat() === 'text') return tell(`offsetscope is at ${link}`);
  log.info({ url, version, node: process.version }, `started: offsetscope is at ${url} (${version})`);
  process.stdout.write(`offsetscope is at ${link}\n`);
}
