import type { GroupProfile } from '@/lib/api/profiles';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/model/profile';
import { guessFor } from '@/lib/monitor/views/profile-list';
import { requireLive, type Cluster } from '@/lib/runtime/cluster';
import { ProfileStore, type ProfileEdit } from './table';
import type { Store } from '@/lib/store/store';
import { clusterKey } from '@/lib/store/cluster-key';
import { FileProfiles } from './file-profiles';
import { profileOf } from '@/lib/model/knowledge';

export async function profileStoreOf(cluster: Cluster, store: Store): Promise<ProfileStore> {
  const { snapshot } = await cluster.collector.current();
  return new ProfileStore(store, clusterKey(snapshot.clusterId, cluster.name));
}

export async function groupProfile(cluster: Cluster, store: Store, group: string): Promise<GroupProfile> {
  const assessment = await cluster.collector.current();
  const { profile: saved, revision } = await (await profileStoreOf(cluster, store)).get(group);
  const file = new FileProfiles(cluster.source === 'live' ? cluster.config.profiles : []);
  return {
    group,
    exists: assessment.groups.has(group),
    profile:
      cluster.source === 'live' ? file.around(saved, group) : profileOf(assessment.knowledge.profiles, group),
    saved,
    revision,
    fileByName: file.byName(group),
    fileByGlob: file.byGlob(group),
    guess: guessFor(assessment, group),
  };
}

/** Resolves once forecasts and findings follow the new profile. */
export async function editProfile(
  cluster: Cluster,
  store: Store,
  edit: Omit<ProfileEdit, 'profile'> & { profile: Partial<Profile> },
): Promise<void> {
  const profiles = await profileStoreOf(requireLive(cluster), store);
  const profile = mergeProfiles([edit.profile]);
  await profiles.save({ ...edit, profile: profile === UNDECLARED ? null : profile });
  await cluster.collector.rejudge();
}
