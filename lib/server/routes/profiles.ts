import { getProfile, listPolicies, listProfileChanges, saveProfile } from '@/lib/api/profiles';
import { selectPolicies } from '@/lib/offsets/profile-list';
import { editProfile, groupProfile, profileStoreOf } from '@/lib/profiles/group-profiles';
import { isoTime } from '@/lib/text/time';
import { pageOf } from '../paging';
import { route } from '../route';

export const profileRoutes = [
  route(getProfile, ({ cluster, runtime, query }) => groupProfile(cluster, runtime.store, query.group)),

  route(saveProfile, async ({ cluster, runtime, body, user }) => {
    await editProfile(cluster, runtime.store, { ...body, user });
    return groupProfile(cluster, runtime.store, body.group);
  }),

  route(listPolicies, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    const { rows, counts } = selectPolicies(assessment, query);
    const { page, next } = pageOf(rows, ({ id }) => id, query);
    return { scannedAt: isoTime(assessment.snapshot.scannedAt), groups: page, next, counts };
  }),

  route(listProfileChanges, async ({ cluster, runtime, query }) => {
    const profiles = await profileStoreOf(cluster, runtime.store);
    const changes = await profiles.changes({ ...query, limit: query.limit + 1 });
    return { changes: changes.slice(0, query.limit), more: changes.length > query.limit };
  }),
];
