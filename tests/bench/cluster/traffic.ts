// A process of its own that seeds the broker and keeps it live: `traffic.ts PORT MOVING`.
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '@/dev/kafka/ports';
import { eventually, KafkaFixture } from '../../support/kafka';
import { answerLines } from '../line-process';
import { Groups, type LiveGroup } from './groups';
import {
  groupAt,
  MEMBERS_PER_LIVE_GROUP,
  ROUND_MS,
  TOPICS,
  WIDE_GROUP,
  type Group,
  type Topic,
} from './layout';
import { Logs } from './logs';
import { Wire } from './wire';

/** A round is spread over this many steps, as real consumers do not commit in unison. */
const STEPS = 10;
const HEARTBEAT_STEPS = 60;
const COMMITS_AT_ONCE = 50;

const port = Number(process.argv[2]);
const kafka = new KafkaFixture(`${LOOPBACK}:${port}`);
const wires = await Promise.all(
  Array.from({ length: MEMBERS_PER_LIVE_GROUP }, (_, n) => Wire.open(port, `consumer-${n + 1}`)),
);
const logs = new Logs(kafka, await Wire.open(port, 'producer'));
const groups = new Groups(wires, logs);
const seeded: Group[] = [];
const live = new Map<Group, LiveGroup>();
let moving = false;
let stepping: Promise<void> = Promise.resolve();

function share<T>(all: readonly T[], step: number, steps: number): T[] {
  return all.filter((_, n) => n % steps === step % steps);
}

async function move(step: number, allMove = process.argv[3] === 'all'): Promise<void> {
  const moves = ({ busy }: Topic): boolean => allMove || busy;
  for (const topic of share(TOPICS.filter(moves), step, STEPS)) await logs.grow(topic);
  const movers = share(allMove ? seeded : [...live.keys()], step, STEPS);
  await Promise.all(movers.map((group) => groups.commit(group, group.topics.filter(moves), live.get(group))));
}

async function growTo(count: number): Promise<void> {
  if (seeded.length === 0) {
    await logs.seed(TOPICS);
    // Looking for a coordinator creates the offsets topic, whose partitions then load one by one.
    await kafka.commits(groupAt(0).id);
  }
  while (seeded.length < count) {
    const batch = Array.from({ length: COMMITS_AT_ONCE }, (_, n) => groupAt(seeded.length + n));
    await Promise.all(batch.map((group) => eventually(() => groups.commit(group, group.topics))));
    for (const group of batch) if (group.live) live.set(group, await groups.join(group));
    seeded.push(...batch);
  }
}

async function keepLive(): Promise<never> {
  for (let step = 0; ; step++) {
    if (moving) stepping = move(step);
    const beats = share([...live.values()], step, HEARTBEAT_STEPS).map((group) => groups.heartbeat(group));
    await Promise.all([stepping, ...beats, sleep(ROUND_MS / STEPS)]);
  }
}

void keepLive();
await answerLines({
  grow: (count) => growTo(Number(count)),
  async wide() {
    await logs.seed(WIDE_GROUP.topics);
    await groups.commit(WIDE_GROUP, WIDE_GROUP.topics);
  },
  async round() {
    for (let step = 0; step < STEPS; step++) await move(step);
  },
  async 'round-of-all'() {
    for (let step = 0; step < STEPS; step++) await move(step, true);
  },
  async resume() {
    moving = true;
  },
  async pause() {
    moving = false;
    await stepping;
  },
});
