const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const conjunction = new Intl.ListFormat('en-GB');

/** `18,400` */
export function formatCount(count: bigint | number): string {
  return grouped.format(count);
}

/** `1 record`, `18,400 records` */
export function counted(count: bigint | number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? one : many}`;
}

/** `a, b and c`, or `a, b, c and 12 more` */
export function listed(names: readonly string[], most = 3): string {
  if (names.length <= most + 1) return conjunction.format(names);
  return conjunction.format([...names.slice(0, most), `${formatCount(names.length - most)} more`]);
}

/** Orders by code unit: the same on every machine, unlike a locale's order. */
export function compare<Value extends string | number | bigint>(a: Value, b: Value): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
