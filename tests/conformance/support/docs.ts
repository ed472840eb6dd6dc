import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import type { Cell } from './play';
import { settingsOf, settingsTitle, type TestedClient } from './runs';

const DOCS = join(import.meta.dirname, '../../../docs/conformance.md');

function cellText(cell: Cell | undefined): string {
  if (!cell) return '–';
  const { observed, expected, forecast } = cell;
  if (observed !== expected) return `**${observed}, not ${expected}**`;
  return forecast?.action === 'wait' && !forecast.stalled ? `waits, then ${observed}` : observed;
}

export function resultsTable(tested: TestedClient, version: string, all: Cell[]): string {
  const cells = all.filter(({ run }) => run.tested === tested);
  const agreeing = cells.filter(({ observed, expected }) => observed === expected).length;
  const columns = settingsOf(tested).map(settingsTitle);
  const labels = new Set(cells.flatMap(({ state }) => state.label ?? []));
  const rows = [...labels].map((label) => [
    label,
    ...columns.map((column) =>
      cellText(
        cells.find(({ state, run }) => state.label === label && settingsTitle(run.settings) === column),
      ),
    ),
  ]);
  const table = [['State', ...columns], ['---', ...columns.map(() => '---')], ...rows];
  return [
    `### ${tested.title}`,
    `Version ${version}. ${agreeing} of ${cells.length} cells agree, counting the random states.`,
    table.map((row) => `| ${row.join(' | ')} |`).join('\n'),
  ].join('\n\n');
}

/** The section of docs/conformance.md that a suite owns, as committed and as its results would have it. */
export async function docsSection(suite: string, tables: string[]) {
  const generated = `\n\n${await format(tables.join('\n\n'), { parser: 'markdown' })}\n`;
  const section = new RegExp(`(?<=<!-- ${suite} -->)[^]*(?=<!-- /${suite} -->)`);
  if (process.env.WRITE_CONFORMANCE_DOCS) {
    writeFileSync(
      DOCS,
      readFileSync(DOCS, 'utf8').replace(section, () => generated),
    );
  }
  return { generated, committed: section.exec(readFileSync(DOCS, 'utf8'))?.[0] };
}
