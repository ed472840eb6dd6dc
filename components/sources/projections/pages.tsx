import { projections } from '@/lib/sources/projections/kind';
import { NOT_FOR_JOURNALS } from '@/lib/sources/projections/resets/rules';
import { tagsOf } from '@/lib/sources/projections/state';
import type { SourcePages } from '../source-pages';
import { ProjectionActions } from './actions';
import { Projection } from './projection';

export const projectionPages: SourcePages = {
  kind: projections,
  Actions: ({ group: { id, projection } }) =>
    projection && <ProjectionActions id={id} projection={projection} />,
  Details: ({ group }) => group.projection && <Projection group={group} projection={group.projection} />,
  resetChoices({ projection }) {
    if (projection?.source !== 'journal') return {};
    return {
      names: tagsOf(projection).map(({ key }) => key),
      hiddenModes: Object.keys(NOT_FOR_JOURNALS),
      offsetField: {
        label: 'Ordering to store',
        placeholder: '0',
        hint: 'Each chosen tag resumes after it.',
      },
    };
  },
};
