import { getWhatIf } from '@/lib/api/what-if';
import { whatIf } from '@/lib/what-if/ask';
import { route } from '../route';

export const whatIfRoutes = [route(getWhatIf, ({ cluster, query }) => whatIf(cluster, query))];
