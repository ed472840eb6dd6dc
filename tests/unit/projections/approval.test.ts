import { expect, onTestFinished, test } from 'vitest';
import { approvePlan, askForApproval } from '@/lib/resets/approvals';
import { findPlan } from '@/lib/resets/context';
import { localUser } from '../../support/auth';
import { sqliteDatabase } from '../../support/projection-databases';
import { ANN, clusterWith, openProduct, seedCarts, storedOffsets } from '../../support/projections';

test("a projection's rows are written only after a second person has approved", async () => {
  const database = await sqliteDatabase();
  await seedCarts(database);
  const guards = { quietPeriod: '0s', requireApproval: true };
  const users = [localUser('ann'), localUser('ben')];
  const { context, preview, apply, close } = await openProduct(clusterWith(database.url, {}, { guards }), {
    users,
  });
  onTestFinished(close);

  const plan = await preview({ topics: [{ topic: 't-1' }], to: { mode: 'offset', offset: 12 } });
  expect((await apply(plan)).blockers).toMatchObject([{ code: 'approval-required' }]);
  const stored = await findPlan(context, plan.id);
  await askForApproval(context, stored, ANN);
  await approvePlan(context, stored, { user: 'ben', identities: ['user:ben'], isPerson: true });
  expect(await storedOffsets(database)).toMatchObject({ 't-1': '4' });
  expect((await apply(plan)).status).toBe('applied');
  expect(await storedOffsets(database)).toMatchObject({ 't-1': '12' });
});
