import { counted } from '@/lib/text/words';
import { sumKnown } from '@/lib/model/values';
import { namePartitions, topicsOf } from '@/lib/model/position';
import { evidenceOf, type Finding } from '../finding';
import type { GroupFacts } from '../group-facts';

export function leftoverCommits({ group, leftovers }: GroupFacts): Finding | null {
  const rows = leftovers.filter(({ commit }) => commit !== null);
  if (rows.length === 0 || !group.traits.inKafka) return null;
  const lag = sumKnown(rows.map((row) => row.lag));
  const theirLag = lag ? `Their lag of ${counted(lag, 'record')} is` : 'They are';
  return {
    kind: 'leftover-commits',
    severity: 'info',
    group: group.id,
    label: 'Leftover commits',
    message: `${group.id} has commits on ${namePartitions(rows)}, which no member reads any more.`,
    detail: `${theirLag} left out of its totals here, though other tools count them. If it subscribes again before they expire, it resumes from them.`,
    evidence: evidenceOf(rows, lag),
    action: {
      label: 'Delete the commits',
      page: '/reset',
      params: { group: group.id, topic: topicsOf(rows), mode: 'delete-offsets' },
    },
  };
}
