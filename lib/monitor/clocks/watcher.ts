import type { Assessment, GroupSummary } from '../assessment';
import { timed } from './group-clocks';
import { withMoves } from './incidents';
import { observe, vanishedCommits, type Observation, type Scene } from './observe';
import type { Thresholds } from './thresholds';
import { hadMembers, newTrack, type Track } from './track';
import { ProbedLogs } from './probed-log';
import { worstFirst, type Finding } from '../findings/finding';
import { findingsOnRecord } from '../findings/over-time/on-record';
import { findingsOverTime, openKinds, withoutMarkerLoss } from '../findings/over-time/rules';
import { factsOf } from '../findings/group-facts';
import { committedTopics } from '@/lib/model/rows';
import { liveTopics } from '@/lib/model/rows';
import { partitionName, type GroupState } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import { compare } from '@/lib/text/words';
import type { ConsumerOffsetsReader } from '../probes/consumer-offsets-reader';
import type { Prober } from '../probes/prober';
import { profileOf } from '@/lib/model/knowledge';

/** Throwaway groups come and go by the thousand, so only the last to go are remembered. */
const MOST_GONE_GROUPS = 10_000;

/** What the store knows of a group's past. It is asked only when something has happened. */
export interface Past {
  /** The names of the partitions that our own plans have written since then. */
  ownWrites(group: string, since: number): Promise<ReadonlySet<string>>;
  /** The time of history's last sample of the group's commits. */
  lastSampledAt(group: string, before: number): Promise<number | null>;
}

export interface Judgement {
  assessment: Assessment;
  /** The findings over time that this scan raised or added to. */
  news: Finding[];
}

function mayExpire(group: GroupState): boolean {
  const live = liveTopics(group);
  return (
    [...committedTopics(group.commits)].some((topic) => !live.has(topic)) &&
    (group.members.length === 0 || group.state === 'Stable')
  );
}

/** Follows one cluster from scan to scan. Calls must not overlap. */
export class Watcher {
  #scene: Scene | undefined;

  constructor(
    readonly tracks: Map<string, Track>,
    private readonly thresholds: Thresholds,
    private readonly past: Past,
    private readonly prober: Prober,
    private readonly commitLog: ConsumerOffsetsReader,
  ) {}

  /** Takes in a new scan, of all the groups that there are tracks of. */
  async advance(assessment: Assessment): Promise<Judgement> {
    const { snapshot, knowledge } = assessment;
    const last = this.#scene;
    const scene: Scene = {
      snapshot,
      thresholds: this.thresholds,
      logs: new ProbedLogs(snapshot, this.thresholds, last?.logs),
      previousScanAt: last?.snapshot.problems.length === 0 ? last.snapshot.scannedAt : null,
    };
    await pace();
    const groups = this.#worstFirst(assessment);
    await pace();
    const expiring = groups.filter(mayExpire).map(({ id }) => id);
    const readCommitLog = (): Promise<void> => this.commitLog.read(expiring, snapshot);
    // A commit's move is judged by that log. With no past, it can be read while the probes wait for the brokers.
    const hasPast = this.tracks.size > 0;
    if (hasPast) await readCommitLog();
    for (const group of groups) {
      await pace();
      const facts = factsOf(group, snapshot, knowledge);
      const track = this.tracks.get(group.id) ?? newTrack(snapshot.scannedAt);
      this.tracks.set(group.id, track);
      const logged = this.commitLog.timesOf(group.id, snapshot);
      await this.#record(group.id, track, observe(track, facts, scene, logged), scene);
    }
    // While a broker is not listing its groups, one that the scan lacks may well exist.
    if (snapshot.problems.length === 0) await this.#observeGone(scene);

    await Promise.all([this.prober.probe(groups, scene), hasPast || readCommitLog()]);
    this.#scene = scene;
    return this.judge(assessment);
  }

  /** Adds the clocks and the findings over time to an assessment of the last scan. */
  async judge(assessment: Assessment): Promise<Judgement> {
    const scene = this.#scene;
    if (!scene) return { assessment, news: [] };
    const { snapshot, knowledge } = assessment;
    const groups = new Map<string, GroupSummary>(assessment.groups);
    // Such as those on a declared group that does not exist.
    const findings = assessment.findings.filter(({ group }) => !groups.has(group) || !this.tracks.has(group));
    const news: Finding[] = [];

    for (const [id, track] of this.tracks) {
      await pace();
      const [group, summary] = [snapshot.groups.get(id), groups.get(id)];
      const onRecord = findingsOnRecord({
        id,
        exists: group !== undefined,
        profile: profileOf(knowledge.profiles, id),
        track,
      });
      const fresh = track.incidents.filter(({ lastAt }) => lastAt === snapshot.scannedAt);
      news.push(...onRecord.filter(({ kind }) => fresh.some((incident) => incident.kind === kind)));
      if (!group || !summary) {
        findings.push(...onRecord);
        continue;
      }
      const facts = timed(
        factsOf(group, snapshot, knowledge),
        track,
        this.commitLog.timesOf(id, snapshot),
        scene,
      );
      const ongoing = findingsOverTime(facts);
      news.push(...ongoing.filter(({ kind }) => !track.open.includes(kind)));
      if (!group.problem) track.open = openKinds(ongoing);
      const all = [...withoutMarkerLoss(summary.findings, facts, scene.logs), ...ongoing, ...onRecord];
      groups.set(id, { ...summary, clocks: facts.clocks, findings: all.sort(worstFirst) });
      findings.push(...all);
    }
    const timeLagAt: Assessment['timeLagAt'] = (partition, committed) =>
      scene.logs.of(partition)?.timeLag(committed) ?? null;
    return { assessment: { ...assessment, groups, findings: findings.sort(worstFirst), timeLagAt }, news };
  }

  /** The order in which the probes' budget is spent: a loss that is near, then other trouble, then lag. */
  #worstFirst({ snapshot, groups }: Assessment): GroupState[] {
    const ranked = [...groups.values()].flatMap(({ id, keepsCommits, lost, lag }) => {
      const [group, open = []] = [snapshot.groups.get(id), this.tracks.get(id)?.open];
      const rank = lost || open.includes('loss-near') ? 0 : open.length > 0 ? 1 : 2;
      return group && keepsCommits && !group.problem ? { group, rank, lag: lag ?? 0n } : [];
    });
    return ranked.sort((a, b) => a.rank - b.rank || compare(b.lag, a.lag)).map(({ group }) => group);
  }

  async #observeGone(scene: Scene): Promise<void> {
    const gone = [...this.tracks].filter(([id]) => !scene.snapshot.groups.has(id));
    gone.sort(([, a], [, b]) => (b.seenAt ?? 0) - (a.seenAt ?? 0));
    for (const [index, [id, track]] of gone.entries()) {
      await pace();
      await this.#record(id, track, observe(track, null, scene), scene);
      track.open = [];
      if (index >= MOST_GONE_GROUPS || track.topics.size + track.incidents.length === 0)
        this.tracks.delete(id);
    }
  }

  /** Keeps what was observed, but for what our own plans did. */
  async #record(id: string, track: Track, seen: Observation, { snapshot }: Scene): Promise<void> {
    const now = snapshot.scannedAt;
    const mayBeRepair = track.incidents.length > 0 && track.movedAt === now && !hadMembers(track);
    if (seen.moves.length + seen.vanished.length > 0 || mayBeRepair) {
      const own = await this.past.ownWrites(id, seen.since);
      const moves = seen.moves.filter(
        (move) => move.kind === 'topic-recreated' || !own.has(partitionName(move)),
      );
      const removed = seen.vanished.filter((commit) => own.has(partitionName(commit)));
      for (const { topic, partition } of removed) track.topics.get(topic)?.forget(partition);
      // Someone has since chosen where the group is to be. A loss is still a loss.
      if (own.size > 0)
        track.incidents = track.incidents.filter(
          ({ kind }) => kind !== 'rewound' && kind !== 'possible-skip',
        );

      const vanishes = seen.vanished.length > removed.length;
      const sampledAt = moves.length > 0 || vanishes ? await this.past.lastSampledAt(id, now) : null;
      if (vanishes) track.vanished = { restoreAt: sampledAt ?? track.vanished?.restoreAt ?? null };
      const afterVanishing = moves.some(({ before }) => before.goneAt !== null);
      const restoreAt = afterVanishing ? (track.vanished?.restoreAt ?? null) : sampledAt;
      track.incidents = withMoves(track.incidents, moves, { now, restoreAt }, this.thresholds);
    }
    if (track.vanished && vanishedCommits(track).length === 0) track.vanished = null;
  }
}
