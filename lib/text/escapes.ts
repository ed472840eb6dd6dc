/** Control characters, line breaks and the marks that reverse the direction of text. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Most text is plain ASCII, which is much quicker to rule out. */
const BEYOND_ASCII = /[^ -~]/;

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes one line that cannot move a terminal's cursor, recolour it or forge a row. */
export function printable(text: string): string {
  return BEYOND_ASCII.test(text) ? text.replace(UNPRINTABLE, unicodeEscape) : text;
}

/** Quotes one argument of a command that we offer to copy into a POSIX shell. */
export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** JSON with offsets as decimal strings. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_, field: unknown) => (typeof field === 'bigint' ? String(field) : field),
    indent,
  );
}
