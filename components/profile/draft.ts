import type { z } from 'zod';
import { profileInputSchema } from '@/lib/api/profiles';
import { PROFILE_KEYS, type Profile, type ProfileField } from '@/lib/model/profile';
import { durationSchema } from '@/lib/model/values';
import { splitTopics, typedValue } from './field-words';

/** The form, as typed. */
export type Draft = Record<ProfileField, string>;
export type DraftErrors = Partial<Record<ProfileField, string>>;

export function draftOf(profile: Partial<Profile>): Draft {
  return Object.fromEntries(PROFILE_KEYS.map((field) => [field, typedValue(profile, field)])) as Draft;
}

/** Checks the form by the server's own rules, so that each message stands beside its field. */
export function readDraft(draft: Draft): {
  profile?: z.input<typeof profileInputSchema>;
  errors: DraftErrors;
} {
  const filled = Object.fromEntries(PROFILE_KEYS.map((field) => [field, draft[field].trim() || null]));
  const downtime = durationSchema.nullable().safeParse(filled.maxDowntimeMs);
  const input = { ...filled, topics: splitTopics(draft.topics), maxDowntimeMs: downtime.data };
  const { data, error } = profileInputSchema.safeParse(input);
  const errors: DraftErrors = Object.fromEntries(
    error?.issues.map(({ path, message }) => [path[0], message]) ?? [],
  );
  if (downtime.error) return { errors: { ...errors, maxDowntimeMs: downtime.error.issues[0]?.message } };
  return { profile: data, errors };
}
