'use client';

import {
  createParser,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
  type UseQueryStatesReturn,
} from 'nuqs';

export const TABS = ['lag', 'age', 'rates', 'offsets'] as const;
export type Tab = (typeof TABS)[number];

export const RANGES = ['15m', '1h', '6h', '1d', '7d', '30d'] as const;

const parseAsPartition = createParser({
  parse: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : null),
  serialize: String,
});

const VIEW = {
  chart: parseAsStringLiteral(TABS).withDefault('lag'),
  range: parseAsStringLiteral(RANGES).withDefault('1h'),
  /** The end of the range, when it is not the moving present. */
  until: parseAsIsoDateTime,
  chartTopic: parseAsString,
  chartPartition: parseAsPartition,
};

export type ChartView = UseQueryStatesReturn<typeof VIEW>;

/** What the chart shows lives in the URL, so that a link shows the same. */
export function useChartView(): ChartView {
  return useQueryStates(VIEW);
}
