// One group on one topic, with the faults of a network and of a process at the points where no real one can be timed.
import { Failure } from '@/lib/errors';
import type { BeforeSend, ClusterClient, Rejection } from '@/lib/kafka/cluster-client';
import { aGroup, aMember, aSnapshot, aTopic } from '@/tests/support/snapshots';

export const FAULTS = [
  'none',
  'request lost',
  'answer lost',
  'request late',
  'killed before sending',
  'killed after sending',
  'frozen before the check',
  'frozen after the check',
] as const;
export type Fault = (typeof FAULTS)[number];

export type Commits = (number | null)[];
/** By partition. */
export type Targets = Map<number, number | null>;

export interface Request {
  plan: string;
  targets: Targets;
  state: 'on its way' | 'written' | 'turned down' | 'lost';
}

const HAS_MEMBERS: Rejection = {
  error: 'UNKNOWN_MEMBER_ID',
  message: 'It has members.',
  mayHaveArrived: false,
};
const silence = () => new Failure('unreachable', 'outcome-unknown', 'No answer.');

function bytes(...fields: (string | [bytes: 2 | 4 | 8, value: number])[]): Buffer {
  return Buffer.concat(
    fields.map((field) => {
      if (typeof field === 'string') return Buffer.concat([bytes([2, field.length]), Buffer.from(field)]);
      const whole = Buffer.alloc(8);
      whole.writeBigInt64BE(BigInt(field[1]));
      return whole.subarray(8 - field[0]);
    }),
  );
}

export class Broker {
  topicId = 1;
  logs = [0, 1].map(() => ({ start: 0, end: 100 }));
  commits: Commits = [40, 60];
  running = false;
  /** Those of a stopped group `old`, for a rename. */
  oldCommits: Commits | null = null;
  #starts = 0;
  readonly requests: Request[] = [];
  /** `__consumer_offsets`, in Kafka's format. */
  readonly #records: { key: Buffer; value: Buffer; timestamp: number }[] = [];

  /** Set by the test for the next write. */
  fault: Fault = 'none';
  sender = '';
  /** Happens once, after a scan has read the commits and before it reads the members. */
  duringScan: (() => void) | undefined;
  onSend: (request: Request) => void = () => undefined;
  onWritten: (request: Request, before: Commits) => void = () => undefined;
  /** Parks the sending process. It goes on when the promise resolves. */
  park: (isKilled: boolean) => Promise<void> = async () => undefined;

  constructor(readonly showsOffsetsTopic: boolean) {}

  commit(partition: number, offset: number | null) {
    this.commits[partition] = offset;
    if (offset === null) return;
    const value = bytes([2, 3], [8, offset], [4, -1], '', [8, Date.now()]);
    this.#records.push({ key: bytes([2, 1], 'g', 'orders', [4, partition]), value, timestamp: Date.now() });
  }

  setRunning(running: boolean) {
    if (running === this.running) return;
    this.running = running;
    if (running) this.#starts++;
    const value = bytes([2, 3], 'consumer', [4, 1], '', '', [8, Date.now()], [4, Number(running)]);
    this.#records.push({ key: bytes([2, 2], 'g'), value, timestamp: Date.now() });
  }

  recreateTopic() {
    this.topicId++;
    this.logs = this.logs.map(() => ({ start: 0, end: 100 }));
    this.commits = [null, null];
  }

  deliver(request: Request): Rejection | null {
    request.state = this.running ? 'turned down' : 'written';
    if (this.running) return HAS_MEMBERS;
    const before = [...this.commits];
    for (const [partition, offset] of request.targets) this.commit(partition, offset);
    this.onWritten(request, before);
    return null;
  }

  async #write(targets: Targets, beforeSend?: BeforeSend): Promise<Rejection | null> {
    const [fault, plan] = [this.fault, this.sender];
    this.fault = 'none';
    if (fault === 'killed before sending' || fault === 'frozen before the check')
      await this.park(fault.startsWith('killed'));
    await beforeSend?.();
    const request: Request = { plan, targets, state: fault === 'request lost' ? 'lost' : 'on its way' };
    this.onSend(request);
    this.requests.push(request);
    if (fault === 'request lost' || fault === 'request late') throw silence();
    if (fault === 'frozen after the check') {
      await this.park(false);
      if (request.state !== 'on its way') return request.state === 'written' ? null : HAS_MEMBERS;
    }
    const rejection = this.deliver(request);
    if (fault === 'answer lost') throw silence();
    if (fault === 'killed after sending') await this.park(true);
    return rejection;
  }

  async #writeEach(
    places: readonly { partition: number; offset?: bigint | null }[],
    beforeSend?: BeforeSend,
  ) {
    const targets = new Map(
      places.map(({ partition, offset = null }) => [partition, offset === null ? null : Number(offset)]),
    );
    const rejection = await this.#write(targets, beforeSend);
    return places.map(({ partition }) => ({ topic: 'orders', partition, rejection }));
  }

  #snapshot(commits: Commits) {
    const topic = aTopic(
      'orders',
      this.logs.map(({ start, end }) => [start, end]),
      { id: `id-${this.topicId}` },
    );
    const members = this.running ? [aMember(`m${this.#starts}`, { orders: [0, 1] })] : [];
    const others = this.oldCommits ? [aGroup('old', { orders: this.oldCommits })] : [];
    return aSnapshot([topic], [aGroup('g', { orders: commits }, { members }), ...others], {
      scannedAt: Date.now(),
    });
  }

  readonly client = {
    scan: async () => {
      const [commits, meanwhile] = [[...this.commits], this.duringScan];
      this.duringScan = undefined;
      meanwhile?.();
      return this.#snapshot(commits);
    },
    commitOffsets: (_, commits, beforeSend) => this.#writeEach(commits, beforeSend),
    deleteOffsets: (_, partitions, beforeSend) => this.#writeEach(partitions, beforeSend),
    deleteGroup: async () => (this.oldCommits = null),
    mayHideTopics: async () => false,
    recordTimes: async () => [],
    offsetsForTimes: async (lookups) =>
      lookups.map((place) => ({
        ...place,
        problem: null,
        value: place.topic === 'orders' ? null : { offset: 0n, timestamp: 0 },
      })),
    openTopic: async () => {
      if (!this.showsOffsetsTopic) throw new Failure('forbidden', 'not-authorised', 'Not authorised.');
      return { partitions: [{ lastStable: BigInt(this.#records.length) }] } as never;
    },
    committedRecords: async (positions) => {
      const all = this.#records.map((record, offset) => ({ ...record, offset: BigInt(offset) }));
      const end = BigInt(all.length);
      return positions.map((place) => ({
        ...place,
        problem: null,
        value: { records: all.slice(Number(place.offset)), next: end, lastStable: end },
      }));
    },
  } as Partial<ClusterClient> as ClusterClient;
}
