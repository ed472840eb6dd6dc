import type { z } from 'zod';
import { Failure } from '@/lib/errors';
import { listed } from '@/lib/text/words';
import { traitsOf } from '@/lib/model/clients';
import type { Client, Policy, Profile } from '@/lib/model/profile';
import { PROFILE_FIELDS } from '@/lib/model/profile-fields';
import { clientOf, commitStyleOf } from './client';
import { badPaste, readDocuments, type Settings } from './documents';
import { Lookup, type Found } from './lookup';
import { NO_SPRING_PROFILE, settingsUnder, springProfilesOf } from './spring-profiles';

const LONGEST_PASTE = 256 * 1024;

/** Only what a profile holds. Every other setting, and so every secret, is counted and dropped. */
export interface ConsumerConfig {
  group: string | null;
  fields: Pick<Profile, 'policy' | 'client' | 'isolation' | 'topics' | 'pattern' | 'commits'>;
  /** What was assumed or left out. */
  notes: string[];
  dropped: number;
}

/** The answer depends on which of these Spring profiles is active. */
export class ChooseSpringProfile extends Failure {
  constructor(readonly choices: readonly string[]) {
    super(
      'bad-input',
      'choose-spring-profile',
      `The consumer's settings differ between the Spring profiles ${listed(choices, 10)}. Choose the one that this group runs with.`,
    );
  }
}

/** Reads Java properties, Spring YAML or properties, or librdkafka settings. It runs in the browser. */
export function readConsumerConfig(text: string, springProfile?: string): ConsumerConfig {
  if (text.length > LONGEST_PASTE) throw badPaste(`The limit for a paste is ${LONGEST_PASTE / 1024} KB.`);
  const { documents, isDictionary } = readDocuments(text);
  const under = (profile: string): ConsumerConfig | null =>
    configOf(settingsUnder(documents, profile), isDictionary);
  const choices = springProfile === undefined ? springProfilesOf(documents) : [];
  // `spring.profiles.active` settles nothing: a deployment usually overrides it.
  const outcomes = choices.map(under).map((config) => JSON.stringify([config?.group, config?.fields]));
  if (new Set(outcomes).size > 1) throw new ChooseSpringProfile(choices);
  const config = under(springProfile ?? NO_SPRING_PROFILE);
  if (config) return config;
  throw badPaste(
    'No consumer setting was found, such as group.id or auto.offset.reset. Paste Java properties, Spring YAML or properties, or librdkafka settings.',
  );
}

function configOf(settings: Settings, isDictionary: boolean): ConsumerConfig | null {
  const lookup = new Lookup(settings);
  if (lookup.hasKey(/springcloudstream/)) {
    throw badPaste(
      'This is for Spring Cloud Stream, where each binding has its own defaults. Fill in the form.',
    );
  }
  const policy = lookup.find('auto.offset.reset');
  const client = clientOf(lookup, policy, isDictionary);
  const group = groupOf(lookup, client);
  const read = <Value>(
    name: string,
    schema: z.ZodType<Value>,
    prepare: (text: string) => unknown,
    under?: RegExp,
  ): Value | null => {
    const value = lookup.find(name, under);
    return typeof value === 'string' ? checked(name, schema, prepare(value)) : null;
  };
  const fields = {
    client,
    isolation: read('isolation.level', PROFILE_FIELDS.isolation, (text) => text.replace('-', '_')),
    topics:
      read('topics', PROFILE_FIELDS.topics, (text) => text.split(/[\s,]+/).filter(Boolean), /^(config)?$/) ??
      [],
    pattern: read('topics.regex', PROFILE_FIELDS.pattern, String, /^(config)?$/),
    commits: commitStyleOf(lookup, client),
    policy: policyOf(lookup, policy, client),
  };
  if (lookup.used.size === 0 && !lookup.hasKey(/springkafka(consumer|listener)/)) return null;
  if (client === null) {
    lookup.notes.push(
      'These settings do not show whether the client is Java or librdkafka. Choose it yourself.',
    );
  }
  return { group, fields, notes: lookup.notes, dropped: settings.size - lookup.used.size };
}

function checked<Value>(name: string, schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw badPaste(`${name} cannot be read. ${error.issues[0]?.message}.`);
  return data;
}

function groupOf(lookup: Lookup, client: Client | null): string | null {
  if (client !== 'connect') {
    const id = client === 'streams' ? lookup.find('application.id') : lookup.find('group.id');
    return typeof id === 'string' ? id : null;
  }
  const [id, name] = [lookup.find('group.id', /consumeroverride$/), lookup.find('name', /^$/)];
  if (typeof id === 'string') return id;
  return id === undefined && typeof name === 'string' ? `connect-${name}` : null;
}

function policyOf(lookup: Lookup, found: Found, client: Client | null): Policy | null {
  if (typeof found === 'string') return checked('auto.offset.reset', PROFILE_FIELDS.policy, found);
  if (found !== undefined) return null;
  const { defaultPolicy, name } = traitsOf({ client });
  lookup.notes.push(
    `auto.offset.reset is not set, so the policy is ${defaultPolicy}, the default of ${client ? name : 'both Java and librdkafka'}.`,
  );
  return defaultPolicy;
}
