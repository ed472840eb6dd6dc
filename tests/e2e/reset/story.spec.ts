import { JavaConsumers } from '../../support/consumers/java';
import { uniqueName } from '../../support/kafka';
import { expect, expectAccessible, rowWith, test } from '../support/fixtures';
import { applyButton, changeOf, newOffset, offsets, total } from './workbench';

test('find a group that lost records, read its forecasts, repair it, and a consumer resumes as previewed', async ({
  page,
  kafka,
}) => {
  test.slow();
  const group = uniqueName('orders-etl');
  const topic = await kafka.createTopic('orders', { partitions: 3 });
  for (const partition of [0, 1, 2]) await kafka.produce(topic, 1000, { partition });
  await kafka.commit(
    group,
    [100, 250, 900].map((offset, partition) => ({ topic, partition, offset })),
  );
  await kafka.deleteRecords(topic, 700, 0);
  await kafka.deleteRecords(topic, 400, 1);

  await test.step('triage names the loss: 600 on one partition and 150 on another', async () => {
    await page.goto('/');
    const finding = page.getByRole('listitem').filter({ hasText: `${group} has lost up to 750 records` });
    await finding.getByRole('link', { name: group }).click();
  });

  await test.step('the group page has the three forecasts', async () => {
    await expect(page.getByRole('radio', { name: /^earliest.*Reads 1,000/ })).toBeVisible();
    await expect(page.getByRole('radio', { name: /^latest.*Skips 900/ })).toBeVisible();
    await expect(page.getByRole('radio', { name: /^none.*OffsetOutOfRangeException/ })).toBeVisible();
    await page.getByRole('link', { name: 'Preview the repair' }).click();
  });

  await test.step('the preview moves only what is out of range, and writes nothing', async () => {
    await expect(newOffset(page, `${topic}-0`)).toHaveValue('700');
    await expect(newOffset(page, `${topic}-1`)).toHaveValue('400');
    await expect(changeOf(page, `${topic}-1`).getByRole('cell').nth(1)).toHaveText('250');
    await expect(page.getByText(`${topic}-2 is not changed.`)).toBeVisible();
    await expect(total(page, 'Skips')).toHaveText('0');
    await expect(total(page, 'Replays')).toHaveText('0');
    await expect(total(page, 'Then waiting')).toHaveText('1,000');
    await expectAccessible(page);
    expect(await kafka.committedOffsets(group)).toEqual(offsets(topic, [100, 250, 900]));
  });

  await test.step('applying takes the exact id', async () => {
    await page.getByLabel('Reason').fill('Recover what is left after the outage');
    await page.getByLabel(/to confirm$/).fill(group.toUpperCase());
    await expect(applyButton(page)).toBeDisabled();
    await page.getByLabel(/to confirm$/).fill(group);
    await page.getByRole('button', { name: 'Reset 2 partitions on default' }).click();
    await expect(page.getByText('Applied: 2 partitions written and read back')).toBeVisible();
    await expect(changeOf(page, `${topic}-0`)).toContainText('Written');
    await expectAccessible(page);
  });

  await test.step('a Java consumer that would have failed starts at the previewed offsets', async () => {
    const java = new JavaConsumers(kafka.bootstrap);
    const started = await java
      .startingOffsets({ group, topics: [topic], policy: 'none' })
      .finally(() => java.close());
    expect(started).toEqual(offsets(topic, [700, 400, 900]));
  });

  await test.step('the audit has who, why and the old offsets', async () => {
    await page.getByRole('navigation').getByRole('link', { name: 'Audit' }).click();
    const entry = page.getByRole('row').filter({ hasText: group });
    await expect(entry).toContainText('Recover what is left after the outage');
    await entry.getByRole('button', { name: 'Old offsets' }).click();
    const row = rowWith(page.getByRole('table', { name: 'Old offsets' }), `${topic}-0`);
    await expect(row.getByRole('cell')).toHaveText([`${topic}-0`, '100', '700']);
  });
});
