import { FINDING_CATALOGUE, type FindingKind } from '@/lib/model/finding-kinds';
import type { SourceDetails } from '@/lib/model/snapshot';
import { consumerGroups } from './consumer-groups/kind';
import type { DetailSchemas, SourceKind } from './kind';
import { projections } from './projections/kind';

export const SOURCE_KINDS: readonly SourceKind[] = [consumerGroups, projections];

const KIND_BY_TYPE = new Map(SOURCE_KINDS.flatMap((kind) => kind.types.map((type) => [type, kind] as const)));

export const CONSUMER_TYPES = [...KIND_BY_TYPE.keys()];

export const FINDING_KINDS = [
  ...Object.keys(FINDING_CATALOGUE),
  ...SOURCE_KINDS.flatMap(({ findings }) => Object.keys(findings?.entries ?? {})),
] as FindingKind[];

export const DETAIL_SCHEMAS: DetailSchemas = Object.assign({}, ...SOURCE_KINDS.map(({ details }) => details));

const DETAIL_FIELDS = Object.keys(DETAIL_SCHEMAS) as (keyof SourceDetails)[];

/** Pasted text gives no type, and is always of consumer groups. */
export function kindOf({ type }: { type: string | null }): SourceKind {
  return KIND_BY_TYPE.get(type ?? '') ?? consumerGroups;
}

export function kindOfId(id: string): SourceKind {
  return SOURCE_KINDS.find((kind) => kind.ownsId?.(id)) ?? consumerGroups;
}

/** Only the fields that the consumer's source has added. */
export function detailsOf(consumer: SourceDetails): SourceDetails {
  return Object.fromEntries(
    DETAIL_FIELDS.flatMap((field) => (consumer[field] ? [[field, consumer[field]]] : [])),
  );
}
