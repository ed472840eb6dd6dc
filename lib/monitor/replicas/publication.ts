import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { deflate, inflate } from 'node:zlib';
import { ByteReader, ByteWriter } from '../history/bytes';
import type { Assessment, GroupSummary } from '../assessment';
import type { Finding } from '../findings/finding';
import type { Knowledge } from '@/lib/model/knowledge';
import { type GroupState, type Snapshot, type TopicState } from '@/lib/model/snapshot';
import { packCommits, unpackCommits } from './packed-commits';
import { timeLagRuns, TimeLags, type Runs } from './time-lags';

/** A frame takes a few milliseconds to make or to read. A commit weighs 1. */
const FRAME_WEIGHT = 10_000;
const OBJECT_WEIGHT = 10;

type Head = Omit<Snapshot, 'topics' | 'groups'>;

type Piece =
  | [kind: 'head', Head, Knowledge]
  | [kind: 'topic', TopicState]
  | [kind: 'group', Omit<GroupState, 'commits'>, commits: Buffer]
  | [kind: 'summary', GroupSummary]
  /** One that a summary has too is given as its place there. */
  | [kind: 'finding', Finding | [group: string, index: number]]
  | [kind: 'readers', topic: string, groups: readonly string[]]
  | [kind: 'runs', Runs];

function* piecesOf({ snapshot, knowledge, ...judged }: Assessment): Generator<[Piece, objects: number]> {
  const { topics, groups, ...head } = snapshot;
  yield [['head', head, knowledge], 1];
  for (const topic of topics.values()) {
    yield [['topic', topic], 1 + topic.partitions.length];
  }
  for (const { commits, ...group } of groups.values())
    yield [['group', group, packCommits(commits)], 1 + group.members.length + commits.length / OBJECT_WEIGHT];
  for (const summary of judged.groups.values())
    yield [['summary', summary], 5 + summary.members.length + 5 * summary.findings.length];
  for (const finding of judged.findings) {
    const index = judged.groups.get(finding.group)?.findings.indexOf(finding) ?? -1;
    yield [['finding', index < 0 ? finding : [finding.group, index]], 1];
  }
  for (const [topic, readers] of judged.readers)
    yield [['readers', topic, readers], 1 + readers.length / OBJECT_WEIGHT];
}

/** Compressed frames. Each is compressed on another thread, and requests are answered meanwhile. */
export async function packAssessment(assessment: Assessment): Promise<Buffer> {
  const frames = new ByteWriter();
  let [pieces, weight]: [Piece[], number] = [[], 0];
  const flush = async (): Promise<void> => {
    frames.section(await promisify(deflate)(serialize(pieces), { level: 1, chunkSize: 1 << 18 }));
    [pieces, weight] = [[], 0];
  };
  const isFullWith = (piece: Piece, objects: number): boolean => {
    pieces.push(piece);
    return (weight += objects * OBJECT_WEIGHT) >= FRAME_WEIGHT;
  };
  for (const [piece, objects] of piecesOf(assessment)) if (isFullWith(piece, objects)) await flush();
  for await (const runs of timeLagRuns(assessment))
    if (isFullWith(['runs', runs], 1 + runs.offsets.length / OBJECT_WEIGHT)) await flush();
  await flush();
  return frames.bytes;
}

export async function unpackAssessment(bytes: Buffer): Promise<Assessment> {
  let opening: Extract<Piece, ['head', ...unknown[]]> | undefined;
  const [topics, groups] = [new Map<string, TopicState>(), new Map<string, GroupState>()];
  const [summaries, readers] = [new Map<string, GroupSummary>(), new Map<string, readonly string[]>()];
  const findings: Finding[] = [];
  const timeLags = new TimeLags();

  const take = (piece: Piece): unknown => {
    switch (piece[0]) {
      case 'head':
        return (opening = piece);
      case 'topic':
        return topics.set(piece[1].name, piece[1]);
      case 'group':
        return groups.set(piece[1].id, { ...piece[1], commits: unpackCommits(piece[2]) });
      case 'summary':
        return summaries.set(piece[1].id, piece[1]);
      case 'finding': {
        const [, given] = piece;
        const finding = Array.isArray(given) ? summaries.get(given[0])?.findings[given[1]] : given;
        return finding && findings.push(finding);
      }
      case 'readers':
        return readers.set(piece[1], piece[2]);
      case 'runs':
        return timeLags.add(piece[1]);
    }
  };
  for (const frames = new ByteReader(bytes); !frames.done;) {
    const frame = await promisify(inflate)(frames.section(), { chunkSize: 1 << 18 });
    (deserialize(frame) as Piece[]).forEach(take);
  }
  if (!opening) throw new Error('The published scan is empty.');

  const snapshot: Snapshot = { ...opening[1], topics, groups };
  const knowledge = opening[2];
  return { snapshot, knowledge, groups: summaries, findings, readers, timeLagAt: timeLags.at };
}
