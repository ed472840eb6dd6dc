import { text } from 'node:stream/consumers';
import { aGroup, aSnapshot, aTopic, snapshotFile } from '../../support/snapshots';
import { expect, expectAccessible } from '../support/fixtures';
import {
  apply,
  applyButton,
  changeOf,
  newOffset,
  offsets,
  openReset,
  stoppedGroup,
  test,
  total,
} from './workbench';

test('edited partitions are clamped, shared by the link, downloaded and applied', async ({
  page,
  kafka,
  context,
}) => {
  const { group, topic } = await stoppedGroup(kafka, [40, 40, 40]);
  await page.setViewportSize({ width: 1280, height: 900 });
  await openReset(page, { group, mode: 'shift', value: '-10' });
  await newOffset(page, `${topic}-1`).fill('55');
  await newOffset(page, `${topic}-2`).fill('5,000');
  await page.keyboard.press('Enter');
  await expect(newOffset(page, `${topic}-2`)).toHaveValue('100');
  await expect(changeOf(page, `${topic}-2`).getByRole('cell').last()).toContainText('5,000');
  const changes = page.getByRole('group', { name: 'Changes, scrollable' });
  await expect.poll(() => changes.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);

  await expect(page).toHaveURL(/5(,|%2C)000/);
  await page.reload();
  await expect(total(page, 'Skips')).toHaveText('75');
  await expect(total(page, 'Replays')).toHaveText('10');
  await page.getByRole('button', { name: `Discard the edit of ${topic}-2` }).click();
  await expect(total(page, 'Skips')).toHaveText('15');

  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download target offsets' }).click();
  const csv = await text(await (await download).createReadStream());
  expect(csv.trim().split(/\r?\n/)).toEqual([`${topic},0,30`, `${topic},1,55`, `${topic},2,30`]);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.getByRole('button', { name: 'Copy as a command' }).click();
  await expect.poll(clipboard).toMatch(new RegExp(`offsetscope reset .*--group ${group}`));
  await page.getByRole('button', { name: 'Copy link' }).click();
  await expect.poll(clipboard).toContain('/plan?');
  await page.goto(await clipboard());
  await apply(page, group);
  expect(await kafka.committedOffsets(group)).toEqual(offsets(topic, [30, 55, 30]));
});

test('a preview cannot be applied once the inputs have changed', async ({ page, kafka }) => {
  const { group, topic } = await stoppedGroup(kafka, [40]);
  await openReset(page, { group });
  const confirm = page.getByLabel(/to confirm$/);
  await confirm.fill(group);
  await expect(applyButton(page)).toBeEnabled();

  await newOffset(page, `${topic}-0`).fill('1.2E+15');
  await expect(page.getByText(`${topic}-0 needs an offset`)).toBeVisible();
  await expect(applyButton(page)).toBeDisabled();

  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/plans', (route) => held.then(() => route.continue()));
  const asked = page.waitForRequest('**/plans');
  await page.getByRole('radio', { name: 'Latest' }).check();
  expect(await applyButton(page).isDisabled()).toBe(true);
  await asked;
  await confirm.press('Enter');
  await expect(page.getByText('The preview is being updated.')).toBeVisible();
  await expect(applyButton(page)).toBeDisabled();

  release();
  await apply(page, group);
  expect(await kafka.committedOffsets(group)).toEqual(offsets(topic, [100]));
});

test('a recording of 5,000 partitions is previewed, searched and edited, but not applied', async ({
  page,
  serve,
}) => {
  const partitions = Array.from({ length: 5000 }, (_, partition) => partition);
  const topic = aTopic(
    'clicks',
    partitions.map(() => [0, 9_007_199_254_740_993n]),
  );
  const group = aGroup('wide', { clicks: partitions.map(() => 10) });
  const { url } = await serve(['--from', snapshotFile(aSnapshot([topic], [group]))]);
  await page.goto(`${url}/reset?group=wide&mode=earliest`);
  await expect(total(page, 'Replays')).toHaveText('50,000');
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.getByLabel('Find a partition').fill('clicks-4999');
  await newOffset(page, 'clicks-4999').fill('9007199254740993');
  await expect(total(page, 'Skips')).toHaveText('9,007,199,254,740,983');
  await expect(page.getByText('Writes are not allowed')).toBeVisible();
  await expect(applyButton(page)).toBeHidden();
  await expectAccessible(page);
});
