import { Failure } from '@/lib/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import { shellWord } from '@/lib/text/escapes';
import { refusal } from './pasted/lines';
import { pastedSnapshot } from './pasted/pasted-snapshot';
import { readTranscript, type Transcript } from './pasted/transcript';
import { parseSnapshotFile, type Recording } from './snapshot-file';

const ADVICE =
  'Use the output of kafka-consumer-groups --describe or of rpk group describe, with its header, or a snapshot.';

/**
 * Reads a snapshot, or the text of Kafka's tools or rpk's. `defaultGroup` names the group of a table
 * that does not.
 */
export function parseRecording(text: string, now: number, defaultGroup = 'unnamed'): Recording {
  if (/^\s*\{\s*"/.test(text)) return parseSnapshotFile(text);
  const transcript = readTranscript(text, defaultGroup);
  if (transcript.groups.size === 0) throw nothingToShow(transcript);
  const snapshot = pastedSnapshot(transcript, now);
  const warnings = [
    ...transcript.errors.map((error) => `The text also says: ${error}`),
    ...transcript.warnings,
  ];
  const pasted = { warnings: warnings.slice(0, 20), logStartCommand: logStartCommand(snapshot) };
  return { cluster: 'default', snapshot: { ...snapshot, pasted }, profiles: new Map() };
}

function nothingToShow({ wrongTable, errors: [error], logStarts, warnings: [warning] }: Transcript): Failure {
  if (wrongTable) return refusal({ number: wrongTable.line }, `begins ${wrongTable.isOf}. ${ADVICE}`);
  const cause =
    (error && `The text has no offsets, only this: ${error}`) ??
    (logStarts.length > 0 ? 'The text has log starts but no commits: it needs both outputs.' : warning) ??
    'The text has no rows of offsets.';
  return new Failure('bad-input', 'bad-paste', `${cause} ${ADVICE}`);
}

function logStartCommand({ topics }: Snapshot): string | null {
  const lacking = [...topics.values()].filter(({ partitions }) =>
    partitions.some(({ logStart, end }) => logStart === null && end !== null),
  );
  if (lacking.length === 0) return null;
  // The tool takes a regular expression.
  const pattern = lacking.map(({ name }) => name.replaceAll('.', '\\.')).join('|');
  return `kafka-get-offsets --bootstrap-server HOST:PORT --time earliest ${shellWord(`--topic=${pattern}`)}`;
}
