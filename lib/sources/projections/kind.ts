import type { SourceKind } from '../kind';
import { withTraits } from './as-group';
import { PROJECTION_FINDINGS } from './finding-kinds';
import { projectionRules } from './findings';
import { PROJECTION_GAUGES } from './gauges';
import { looksLikeProjection, projectionSchema } from './state';
import { describeProjection, projectionTable } from './text';

export const projections: SourceKind = {
  types: ['projection'],
  calmStates: ['Projection'],
  details: { projection: projectionSchema.optional().describe('For the type `projection`') },
  ownsId: looksLikeProjection,
  withTraits,
  findings: { heading: 'About a projection', entries: PROJECTION_FINDINGS },
  rules: projectionRules,
  gauges: PROJECTION_GAUGES,
  label: ({ projection }) => (projection ? describeProjection(projection) : 'offsets in SQL'),
  headline: ({ state }, totals) => [...new Set([state, 'Projection']), ...totals],
  table: ({ projection }) => (projection ? projectionTable(projection) : null),
  whyCommitsVanished: (seenAt) =>
    `Its rows were deleted, as seen at ${seenAt}. With none left it reads everything again; with some, its policy decides.`,
};
