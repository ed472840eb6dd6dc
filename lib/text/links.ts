export type QueryParams = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** `?a=1&b=2&b=3`, or nothing. A list repeats its key, so no value needs a separator escaped. */
export function queryString(params: QueryParams): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) {
    for (const item of [value ?? []].flat()) query.append(key, String(item));
  }
  return query.size > 0 ? `?${query}` : '';
}

/** A page of the dashboard, such as `/group`. Ids are arbitrary text, so they travel in the query. */
export function pageUrl(cluster: string, page: string, params: QueryParams = {}): string {
  return page + queryString({ cluster, ...params });
}
