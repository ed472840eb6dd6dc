import { Failure } from '@/lib/errors';
import type { ResetContext } from '../context';
import { nearlyFor, rowsFor, type OffsetsFile } from '../csv/offsets-csv';
import { aboutIn, warning } from '../plan/checks';
import type { PlanRequest } from '../plan/request';
import { topicsIn } from '../read';
import { absenceOf } from './scope';
import { givenOffsets, readWith, type Source } from './source';

export async function fileSource(
  context: ResetContext,
  request: PlanRequest,
  file: OffsetsFile,
): Promise<Source> {
  const rows = rowsFor(file, request.group);
  const isNamed = topicsIn(request.topics) ?? ((): boolean => true);
  const wanted = rows.filter(({ topic }) => isNamed(topic));
  const reading = await readWith(context, request, wanted);
  for (const row of wanted) {
    const absence = absenceOf(reading.snapshot, row);
    if (absence) throw new Failure(absence.kind, absence.code, `Line ${row.line}: ${absence.message}`);
  }
  const remarks = aboutIn(reading)(nearlyFor(file, request.group), (names, { line, group }) =>
    warning(
      'similar-group',
      'Rows for a similar group are left out',
      `Line ${line} names "${group}", which is another id, so it does not move ${names}.`,
    ),
  );
  return { ...givenOffsets(reading, wanted), offered: rows, remarks: () => remarks };
}
