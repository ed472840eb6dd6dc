import { projections } from '@/lib/sources/projections/kind';
import type { SourcePages } from '../source-pages';
import { ProjectionActions } from './actions';
import { Projection } from './projection';

export const projectionPages: SourcePages = {
  kind: projections,
  Actions: ({ group: { id, projection } }) =>
    projection && <ProjectionActions id={id} projection={projection} />,
  Details: ({ group }) => group.projection && <Projection group={group} projection={group.projection} />,
};
