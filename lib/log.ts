import { pino, type Logger } from 'pino';
import { printable } from '@/lib/text/escapes';

export type LogFormat = 'json' | 'text';

/** Taken before `serve` turns what others write to stderr into entries. */
const writeToStderr = process.stderr.write.bind(process.stderr);

let format: LogFormat = process.stderr.isTTY ? 'text' : 'json';

function asText(json: string): string {
  const { level, severity, time, msg, err, ...fields } = JSON.parse(json) as {
    level: number;
    severity: string;
    time: string;
    msg?: string;
    err?: { stack?: string };
  };
  const pairs = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const stack = err === undefined ? [] : (err.stack ?? JSON.stringify(err)).split('\n');
  return [[time, severity, msg, ...pairs].join(' '), ...stack].map(printable).join('\n');
}

/** The process's one log, on stderr. */
export const log: Logger = pino(
  {
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    // Log collectors recognise the word; pino's own tools want the number.
    formatters: { level: (label, level) => ({ level, severity: label.toUpperCase() }) },
    // A library's error may carry the request or the settings that it failed on, credentials included.
    serializers: { err: describeError },
  },
  { write: (line) => writeToStderr(`${format === 'json' ? printable(line.trimEnd()) : asText(line)}\n`) },
);

function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { type, message, stack, code } = pino.stdSerializers.err(error);
  return { type, message, stack, code };
}

export function logFormat(): LogFormat {
  return format;
}

export function setLogFormat(chosen: LogFormat): void {
  format = chosen;
}
