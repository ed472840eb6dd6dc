/** UTF-8, or UTF-16 with the byte order mark that PowerShell's `>` and Excel write. Throws on other bytes. */
export function decodeText(bytes: Uint8Array): string {
  const mark = bytes.subarray(0, 2).join();
  const encoding = mark === '255,254' ? 'utf-16le' : mark === '254,255' ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}
