import type { Declaration, ProjectionStoreConfig } from '@/lib/config/projections';
import { asGroup, isKafkaRow, storedNumber, type OffsetRow } from '../as-group';
import {
  projectionId,
  tagsOf,
  type Backlog,
  type ProjectionKey,
  type ProjectionState,
  type Tag,
} from '../state';
import type { GroupState, Problem } from '@/lib/model/snapshot';
import { compare } from '@/lib/text/words';
import { Journal } from './journal';
import { instantOf, readOffsetTables, type Stored } from './offset-tables';
import { inSession, problemOf } from './session';

export interface StoreScan {
  groups: GroupState[];
  /** Set when projections may be missing altogether. */
  problems: Problem[];
}

const NOTHING: Stored = { rows: [], timestamps: [], paused: null };

function uncounted(tag: string, problem: Problem | null = null): Backlog {
  return { tag, waiting: null, capped: false, oldestAt: null, problem };
}

function sourceOf(
  { rows, timestamps }: Stored,
  declared: Declaration | undefined,
): ProjectionState['source'] {
  if (timestamps.length > 0) return 'timestamp';
  if (declared?.tags.size || rows.some(({ manifest }) => manifest === 'SEQ')) return 'journal';
  if (declared?.topics.length || declared?.group || rows.some(isKafkaRow)) return 'kafka';
  return rows.length > 0 ? 'opaque' : null;
}

function keysOf(rows: readonly OffsetRow[], tags: ReadonlyMap<string, string>): ProjectionKey[] {
  const keys = new Map<string, ProjectionKey>();
  for (const [key, tag] of tags) {
    keys.set(key, { key, stored: null, manifest: null, savedAt: null, backlog: uncounted(tag) });
  }
  for (const { key, offset, manifest, lastUpdated } of rows) {
    const backlog = manifest === 'SEQ' ? uncounted(tags.get(key) ?? key) : null;
    keys.set(key, { key, stored: offset, manifest, savedAt: instantOf(lastUpdated), backlog });
  }
  return [...keys.values()];
}

/** The projections whose offsets are in one database. Each reading opens a connection of its own. */
export class ProjectionStore {
  /** What the last whole reading found, so that those stay in view while the database is down. */
  #known: Map<string, ProjectionState['source']> | null = null;
  readonly #rows = new WeakMap<ProjectionState['keys'], readonly OffsetRow[]>();

  constructor(readonly config: ProjectionStoreConfig) {}

  /** The projection's name, if the id is of this store. */
  nameIn(id: string): string | null {
    const prefix = projectionId(this.config.name, '');
    return id.startsWith(prefix) ? id.slice(prefix.length) : null;
  }

  /** The very rows that a reading was made from, for a write to compare with. */
  rowsBehind({ keys }: ProjectionState): readonly OffsetRow[] {
    return this.#rows.get(keys) ?? [];
  }

  /** All projections, or those of these ids. A database that fails makes them unknown. */
  async scan(ids?: readonly string[]): Promise<StoreScan> {
    const { config } = this;
    const named = ids?.flatMap((id) => this.nameIn(id) ?? []);
    if (named?.length === 0) return { groups: [], problems: [] };
    const declared = config.projections.map(({ name }) => name);
    try {
      const { names, storedOf } = await inSession(config.database, config.timeout, (session) =>
        readOffsetTables(session, config),
      );
      const states = [...new Set([...names, ...declared])]
        .filter((name) => named?.includes(name) ?? true)
        .map((name) => this.#stateOf(name, storedOf(name)));
      await this.#count(states.filter(({ source }) => source === 'journal'));
      if (!named) this.#known = new Map(states.map(({ name, source }) => [name, source]));
      return { groups: states.map((state) => asGroup(state, this.rowsBehind(state))), problems: [] };
    } catch (error) {
      const { code, message } = problemOf(error);
      const problem = { code, message: `The projection store ${config.name} could not be read. ${message}` };
      const groups = [...new Set(named ?? [...(this.#known?.keys() ?? []), ...declared])].map((name) => {
        const state = this.#stateOf(name, NOTHING);
        return asGroup({ ...state, source: this.#known?.get(name) ?? state.source, keys: [] }, [], problem);
      });
      return { groups, problems: named || this.#known ? [] : [problem] };
    }
  }

  #declarationOf(name: string): Declaration | undefined {
    return this.config.projections.find((declaration) => declaration.name === name);
  }

  #stateOf(name: string, stored: Stored): ProjectionState {
    const declared = this.#declarationOf(name);
    const source = sourceOf(stored, declared);
    const plain = keysOf(stored.rows, (source === 'journal' && declared?.tags) || new Map());
    const keys = [...plain, ...stored.timestamps].sort((a, b) => compare(a.key, b.key));
    this.#rows.set(keys, stored.rows);
    const kafka = source === 'kafka' ? declared : undefined;
    return {
      store: this.config.name,
      name,
      source,
      keys: source === 'timestamp' ? keys.map((key) => ({ ...key, backlog: null })) : keys,
      paused: stored.paused,
      journalEnd: null,
      behindAfterMs: this.config.behindAfter,
      topics: kafka?.topics ?? [],
      group: kafka?.group ?? null,
      groupCommits: [],
    };
  }

  /** Fills in the backlogs. The offsets were read first, so none seems to be beyond the journal. */
  async #count(states: readonly ProjectionState[]): Promise<void> {
    if (states.length === 0) return;
    const fail = (tag: Tag, error: unknown): Backlog => uncounted(tag.backlog.tag, problemOf(error));
    try {
      await Journal.open(this.config, async (journal) => {
        const end = await journal.end();
        for (const state of states) {
          state.journalEnd = end;
          for (const tag of tagsOf(state)) {
            tag.backlog = await this.#backlogOf(journal, state, tag).catch((error: unknown) =>
              fail(tag, error),
            );
          }
        }
      });
    } catch (error) {
      for (const tag of states.flatMap(tagsOf)) tag.backlog = fail(tag, error);
    }
  }

  async #backlogOf(
    journal: Journal,
    { name }: ProjectionState,
    { key, stored, backlog: { tag } }: Tag,
  ): Promise<Backlog> {
    const after = stored === null ? 0n : storedNumber(stored);
    if (after === null)
      return uncounted(tag, { code: 'unsupported', message: `The offset of ${key} is not an ordering.` });
    const backlog = await journal.backlog(tag, after, this.config.countLimit);
    // That the key is the tag is only a convention, and a wrong tag would pass for one that has caught up.
    const assumed = !this.#declarationOf(name)?.tags.has(key);
    if (!assumed || backlog.waiting !== 0n || (await journal.knows(tag, after))) return backlog;
    const message = `No event in the journal has the tag ${tag}. Declare which tag the key ${key} reads, under tags.`;
    return uncounted(tag, { code: 'not-found', message });
  }
}
