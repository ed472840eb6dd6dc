import { kindOf } from '@/lib/sources/kinds';
import { consumerGroupPages } from './consumer-groups/pages';
import { projectionPages } from './projections/pages';
import type { SourcePages } from './source-pages';

const PAGES: readonly SourcePages[] = [consumerGroupPages, projectionPages];

/** A source with no pages of its own gets those of a consumer group. */
export function pagesOf(consumer: { type: string | null }): SourcePages {
  return PAGES.find(({ kind }) => kind === kindOf(consumer)) ?? consumerGroupPages;
}
