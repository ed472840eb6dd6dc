import { parseAsString, parseAsStringLiteral } from 'nuqs';
import { GROUP_FILTERS, GROUP_SORTS } from '@/lib/monitor/views/group-list';

export const FIRST_FINDINGS = 10;

/** What the address says of the list of groups. */
export const GROUP_LIST_VIEW = {
  search: parseAsString.withDefault(''),
  filter: parseAsStringLiteral(GROUP_FILTERS).withDefault('all'),
  sort: parseAsStringLiteral(GROUP_SORTS).withDefault('worst'),
};
