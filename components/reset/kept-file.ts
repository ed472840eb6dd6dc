const KEY = 'offsetscope.reset-file';

/** A file that is too long for the address, which holds its id instead. */
export interface KeptFile {
  id: string;
  csv: string;
}

/** The tab keeps its latest one. False if the browser has no room for it. */
export function keepFile({ id, csv }: KeptFile): boolean {
  try {
    // An earlier text must not come back in place of one that does not fit.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, `${id}\n${csv}`);
    return true;
  } catch {
    return false;
  }
}

export function keptFile(): KeptFile | null {
  try {
    const stored = sessionStorage.getItem(KEY);
    if (stored === null) return null;
    const end = stored.indexOf('\n');
    return { id: stored.slice(0, end), csv: stored.slice(end + 1) };
  } catch {
    return null;
  }
}
