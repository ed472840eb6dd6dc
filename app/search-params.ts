type ParamValue = string | string[] | undefined;

export interface PageProps {
  searchParams: Promise<Record<string, ParamValue>>;
}

export function firstValue(value: ParamValue): string {
  return (Array.isArray(value) ? value[0] : value) ?? '';
}
