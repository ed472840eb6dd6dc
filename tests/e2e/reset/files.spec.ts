import { text } from 'node:stream/consumers';
import type { Page } from '@playwright/test';
import { uniqueName } from '../../support/kafka';
import { expect } from '../support/fixtures';
import { apply, applyButton, newOffset, openGroup, openReset, stoppedGroup, test } from './workbench';

async function exportOffsets(page: Page) {
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export offsets' }).click();
  const file = await download;
  return { name: file.suggestedFilename(), csv: await text(await file.createReadStream()) };
}

test('a group’s export, saved by PowerShell, restores its commits', async ({ page, kafka, server }) => {
  const { group, topic } = await stoppedGroup(kafka, [40, 70]);
  await openGroup(page, server, group);
  await kafka.commit(group, [{ topic, partition: 0, offset: 41, metadata: 'zähler' }]);
  const { name, csv } = await exportOffsets(page);
  expect(name).toBe(`${group}-offsets.csv`);

  await kafka.commit(group, [{ topic, partition: 0, offset: 90 }]);
  await openReset(page, { group, mode: 'file' });
  const buffer = Buffer.from(`\uFEFF${csv.replaceAll('\n', '\r\n')}`, 'utf16le');
  await page.getByLabel('Or open a file').setInputFiles({ name, mimeType: 'text/csv', buffer });
  await expect(newOffset(page, `${topic}-0`)).toHaveValue('41');
  await apply(page, group);
  expect(await kafka.commits(group)).toMatchObject([
    { offset: 41n, metadata: 'zähler' },
    { offset: 70n, metadata: '' },
  ]);
});

test('an export that is refused says why', async ({ page, kafka, server }) => {
  const [group, topic] = [uniqueName('fresh'), await kafka.createTopic('orders')];
  const consumer = await kafka.startConsumer(group, [topic], { autoCommit: false });
  await openGroup(page, server, group);
  await page.getByRole('button', { name: 'Export offsets' }).click();
  await expect(page.getByRole('dialog')).toContainText(`${group} has no commit to export.`);
  await consumer.stop();
});

test('a long file outlives a reload and “Preview again”', async ({ page, kafka, context }) => {
  const { group, topic } = await stoppedGroup(kafka, [40, 70]);
  const csv = `${topic},0,5\n${'# a long comment\n'.repeat(200)}${topic},1,900\n`;
  const rows = page.getByLabel('CSV rows');
  await openReset(page, { group, mode: 'file' });
  await rows.fill(csv);
  await expect(page).toHaveURL(/file=\d+/);
  await page.reload();
  await expect(rows).toHaveValue(csv);
  await page.getByRole('button', { name: 'Preview again' }).click();
  await expect(newOffset(page, `${topic}-0`)).toHaveValue('5');

  await test.step('another tab says that it lacks the file', async () => {
    const other = await context.newPage();
    await other.goto(page.url());
    await expect(other.getByText('this tab does not have it')).toBeVisible();
    await other.close();
  });

  await test.step('the plan’s page brings the rows back', async () => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
    await page.getByRole('button', { name: 'Copy link' }).click();
    await expect.poll(clipboard).toContain('/plan?');
    await page.goto(await clipboard());
    await page.getByRole('link', { name: 'Preview again' }).click();
    await expect(rows).toHaveValue(`${topic},0,5\n${topic},1,900\n`);
    await page.reload();
    await expect(newOffset(page, `${topic}-0`)).toHaveValue('5');
    await rows.clear();
    await expect(page.getByText('Choose a CSV file, or paste its rows.')).toBeVisible();
  });
});

test('typed times and offsets are read as meant, or refused with the cause', async ({ page, kafka }) => {
  const { group } = await stoppedGroup(kafka, [40]);
  await openReset(page, { group, mode: 'datetime', zone: 'Europe/Berlin' });
  const time = page.getByLabel('First record at or after');
  await time.fill('2024-12-28 9:05');
  await expect(page.getByText('That is 2024-12-28 08:05:00 UTC.')).toBeVisible();
  await time.fill('1000000000');
  await expect(page.getByText('That is 2001-09-09 01:46:40 UTC.')).toBeVisible();

  await openReset(page, { group, mode: 'offset' });
  await page.getByLabel('Next offset to read').fill('1,5');
  await expect(page.getByText('“1,5” is not grouped in thousands.')).toBeVisible();
  await expect(applyButton(page)).toBeHidden();
});
