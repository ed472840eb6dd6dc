import { NO_KNOWLEDGE } from '../../lib/model/knowledge';
import type { Snapshot } from '../../lib/model/snapshot';
import { assess } from '../../lib/monitor/evaluate';
import { viewOf } from '../../lib/monitor/view';

/** One scan by itself, as a reader of all groups sees it. */
export const aView = (snapshot: Snapshot, knowledge = NO_KNOWLEDGE) => viewOf(assess(snapshot, knowledge));
