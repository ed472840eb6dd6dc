import { once } from 'node:events';
import { printable, toJson } from '@/lib/text/escapes';

/** Results go to stdout, all else to stderr. Waits while a slow pipe drains, so large results stream. */
export async function writeResult(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** Lines may hold users' text, so control characters are shown as escapes. */
export function printLines(lines: readonly string[]): Promise<void> {
  return writeResult(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** `\uXXXX` is also JSON's escape, so this is the same JSON and safe on a terminal. */
export function printableJson(value: unknown): string {
  return printable(toJson(value));
}

export function printJson(value: unknown): Promise<void> {
  return writeResult(`${printableJson(value)}\n`);
}

export function tell(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export type Cell = string | number | bigint | null;

/** Padded columns, as Kafka's tools print them; null is a dash. */
export function table(header: readonly string[], rows: readonly (readonly Cell[])[]): string[] {
  const lines = [header, ...rows].map((cells) => cells.map((cell) => printable(String(cell ?? '-'))));
  const widths = header.map((_, column) =>
    lines.reduce((most, cells) => Math.max(most, cells[column]?.length ?? 0), 0),
  );
  return lines.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
