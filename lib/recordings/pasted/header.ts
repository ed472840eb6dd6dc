import { parse } from 'csv-parse/sync';
import { refusal, type Line } from './lines';

/** What a table's first line says of its rows. Versions are told apart by this alone. */
export interface Header {
  tool: 'kafka' | 'rpk';
  columns: readonly string[];
  /** Null for columns padded with spaces. */
  separator: string | null;
  /** Where each padded column begins. */
  starts: readonly number[];
}

export interface WrongTable {
  line: number;
  isOf: string;
}

const SEPARATORS = ['|', '\t', ';', ','];

/** Tables that get pasted by mistake, each known by one column. */
const OTHER_TABLES = new Map([
  ['ASSIGNMENT-STRATEGY', 'the table of --state, which has no offsets'],
  ['#PARTITIONS', 'the table of --members, which has no offsets'],
  ['NEW-OFFSET', 'the result of --reset-offsets, which has targets but no commits or ends'],
  ['STATUS', 'the result of --delete-offsets, which has no offsets'],
  ['PRIOR-OFFSET', 'the result of rpk group seek, which has no ends'],
  ['LOGSIZE', 'the table of the old ConsumerOffsetChecker'],
]);

const TABLE_COLUMNS = new Set(['GROUP', 'TOPIC', 'PARTITION']);

export function cellsOf(text: string, separator: string): string[] {
  if (separator === '|') {
    const inner = text.trim().replace(/^\||(?<!\\)\|$/g, '');
    return inner.split(/(?<!\\)\|/).map((cell) => withoutMarkdown(cell.trim()));
  }
  const options = { delimiter: separator, trim: true, relax_quotes: true, skip_records_with_error: true };
  return parse(text, options)[0] ?? [];
}

function withoutMarkdown(cell: string): string {
  return cell.replace(/^(\*\*|`)(.*)\1$/, '$2').replace(/\\([|_*#-])/g, '$1');
}

/** Kafka 0.9 has spaces inside its column names. */
function columnName(text: string): string {
  return text
    .toUpperCase()
    .replace(/(CURRENT|LOG|END|START|CONSUMER|CLIENT)[ _](?=OFFSET|END|START|ID)/g, '$1-');
}

/** Null for a line that is no header. */
export function readHeader(line: Line): Header | WrongTable | null {
  if (!/\b(group|topic)\b/i.test(line.text)) return null;
  const text = columnName(line.text);
  const separator = SEPARATORS.find((candidate) => text.trim().includes(candidate)) ?? null;
  const words = [...text.matchAll(/\S+/g)];
  const columns = separator ? cellsOf(text, separator) : words.map(([word]) => word);
  const named = columns.filter((column) => column !== '');
  // A spreadsheet may have moved the columns; padded ones keep their order.
  const leading = separator ? named : named.slice(0, 1);
  if (!leading.some((column) => TABLE_COLUMNS.has(column)) || named.length < 3) return null;

  if (['TOPIC', 'PARTITION', 'CURRENT-OFFSET', 'LOG-END-OFFSET'].every((name) => columns.includes(name))) {
    const tool = columns.includes('MEMBER-ID') || columns.includes('LOG-START-OFFSET') ? 'rpk' : 'kafka';
    // Tabs that stand in for padding come in runs, so they are white space and not separators.
    const padded = separator === '\t' && columns.length > named.length;
    return {
      tool,
      columns: padded ? named : columns,
      separator: padded ? null : separator,
      starts: words.map(({ index }) => index),
    };
  }
  const other = columns.map((column) => OTHER_TABLES.get(column)).find(Boolean);
  if (other) return { line: line.number, isOf: other };
  if (!columns.includes('PARTITION')) return null;
  throw refusal(
    line,
    'is a header without CURRENT-OFFSET and LOG-END-OFFSET. If it was wrapped or cut, copy it from a wider terminal.',
  );
}
