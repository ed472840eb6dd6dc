const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s"[\]{},:]+/g;
/** Indenting further would make deep nesting cost its square. */
const DEEPEST = 16;
const ROW_BYTES = 16;

/**
 * Indents valid JSON and changes no token. JSON.parse would round 64-bit numbers, and even lossless-json
 * refuses a repeated key and reorders numeric ones, which may be just what is wrong with a record.
 */
export function indentJson(json: string): string {
  let depth = 0;
  const line = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST))}`;
  const tokens = (json.match(JSON_TOKEN) ?? []).map((token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '{' || token === '[' || token === ',') return token + line();
    if (token === '}' || token === ']') return line() + token;
    return token === ':' ? ': ' : token;
  });
  return tokens.join('');
}

/** As `hexdump -C` has it: the position, 16 bytes, and those bytes as ASCII. */
export function hexDump(hex: string): string {
  const rows: string[] = [];
  for (let at = 0; 2 * at < hex.length; at += ROW_BYTES) {
    const pairs = hex.slice(2 * at, 2 * (at + ROW_BYTES)).match(/../g) ?? [];
    const ascii = pairs.map((pair) =>
      pair >= '20' && pair < '7f' ? String.fromCharCode(parseInt(pair, 16)) : '.',
    );
    rows.push(
      `${at.toString(16).padStart(6, '0')}  ${pairs.join(' ').padEnd(3 * ROW_BYTES)} ${ascii.join('')}`,
    );
  }
  return rows.join('\n');
}
