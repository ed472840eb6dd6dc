/**
 * Each language has its own words, so they are known by their shape: #N/A, #DIV/0!, #¿NOMBRE?, #ЗНАЧ!.
 * One with no punctuation, such as #NV, counts only where no word follows it, since #TODO starts a comment.
 */
const PUNCTUATED = /^#[¡¿]?(?:[\p{Lu}\p{Lo}][\p{Lu}\p{Lo}\p{M}\d_./]*[!?]|\p{Lu}\/\p{Lu})(?=\s|$)/u;
const BARE = /^(?:#\p{Lu}[\p{Lu}_]+|Err:\d{3})(?=$|\s+(?:#|Err:|\d+\s+\d))/u;

/** The error that a spreadsheet has left in this cell in place of a value. */
export function spreadsheetErrorIn(cell: string): string | undefined {
  const text = cell.trim();
  return (PUNCTUATED.exec(text) ?? BARE.exec(text))?.[0];
}

/** Such a line is a damaged row, although it may start as a comment does. */
export function hasSpreadsheetError(line: string): boolean {
  if (/^\W*(?:group\W+)?topic\W+partition\b/i.test(line)) return false;
  const cells = line.replaceAll('"', '').split(/[,;|\t]/);
  // A column that is too narrow shows nothing but hashes.
  const isHashes = cells.length > 2 && cells.slice(1).some((cell) => /^#{2,}$/.test(cell.trim()));
  return isHashes || cells.some((cell) => spreadsheetErrorIn(cell) !== undefined);
}
