import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { deflate, inflate } from 'node:zlib';
import type { GroupState, TopicState } from '@/lib/model/snapshot';
import type { Assessment, GroupTotals } from '../assessment';
import type { ProbedLog } from '../clocks/probed-log';
import type { Finding } from '../findings/finding';
import { ByteReader, ByteWriter } from '../history/bytes';
import { packCommits, unpackCommits } from './packed-commits';

/** A frame of this many objects takes a few milliseconds to make or to read. */
const OBJECTS_PER_FRAME = 1000;
const COMMITS_PER_OBJECT = 10;

/** An assessment goes as it is, but its long lists go an entry at a time, so that no frame holds up requests. */
type Piece =
  | [kind: 'topic', TopicState]
  | [kind: 'group', Omit<GroupState, 'commits'>, commits: Buffer]
  | [kind: 'logs', topic: string, readonly (ProbedLog | undefined)[]]
  | [kind: 'totals', GroupTotals]
  | [kind: 'finding', Finding]
  | [kind: 'rest', Assessment];

function* piecesOf(assessment: Assessment): Generator<[Piece, objects: number]> {
  const { snapshot, logs, groups, findings } = assessment;
  for (const topic of snapshot.topics.values()) yield [['topic', topic], 1 + topic.partitions.length];
  for (const { commits, ...group } of snapshot.groups.values())
    yield [
      ['group', group, packCommits(commits)],
      1 + group.members.length + commits.length / COMMITS_PER_OBJECT,
    ];
  for (const [topic, partitions] of logs.topics)
    yield [['logs', topic, partitions], 1 + 5 * partitions.length];
  for (const totals of groups.values()) yield [['totals', totals], 5 + totals.members.length];
  for (const finding of findings) yield [['finding', finding], 5 + finding.evidence.partitions.length];
  const rest: Assessment = {
    ...assessment,
    snapshot: { ...snapshot, topics: new Map(), groups: new Map() },
    logs: { ...logs, topics: new Map() },
    groups: new Map(),
    findings: [],
  };
  yield [['rest', rest], OBJECTS_PER_FRAME];
}

/** Compressed frames. Each is compressed on another thread, and requests are answered meanwhile. */
export async function packAssessment(assessment: Assessment): Promise<Buffer> {
  const frames = new ByteWriter();
  let [pieces, size]: [Piece[], number] = [[], 0];
  for (const [piece, objects] of piecesOf(assessment)) {
    pieces.push(piece);
    if ((size += objects) < OBJECTS_PER_FRAME) continue;
    frames.section(await promisify(deflate)(serialize(pieces), { level: 1, chunkSize: 1 << 18 }));
    [pieces, size] = [[], 0];
  }
  return frames.bytes;
}

export async function unpackAssessment(bytes: Buffer): Promise<Assessment> {
  const [topics, groups] = [new Map<string, TopicState>(), new Map<string, GroupState>()];
  const logs = new Map<string, readonly (ProbedLog | undefined)[]>();
  const totals = new Map<string, GroupTotals>();
  const findings: Finding[] = [];
  for (const frames = new ByteReader(bytes); !frames.done;) {
    const frame = await promisify(inflate)(frames.section(), { chunkSize: 1 << 18 });
    for (const piece of deserialize(frame) as Piece[]) {
      if (piece[0] === 'topic') topics.set(piece[1].name, piece[1]);
      else if (piece[0] === 'group')
        groups.set(piece[1].id, { ...piece[1], commits: unpackCommits(piece[2]) });
      else if (piece[0] === 'logs') logs.set(piece[1], piece[2]);
      else if (piece[0] === 'totals') totals.set(piece[1].id, piece[1]);
      else if (piece[0] === 'finding') findings.push(piece[1]);
      else {
        const [, rest] = piece;
        const snapshot = { ...rest.snapshot, topics, groups };
        return { ...rest, snapshot, logs: { ...rest.logs, topics: logs }, groups: totals, findings };
      }
    }
  }
  throw new Error('The published scan is cut short.');
}
