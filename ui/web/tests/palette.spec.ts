import { expect, expectAccessible, test } from './harness';

test('the palette goes to views and finds records', async ({ page, laptop }) => {
  const task = await laptop.json('task', 'add', 'Fix the flaky login test');
  await laptop.open(page);
  const palette = page.getByRole('dialog', { name: 'Command palette' });

  await page.keyboard.press('Control+k');
  await expect(palette).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.type('health');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Health' })).toBeVisible();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('flaky');
  await palette.getByRole('option', { name: 'Fix the flaky login test' }).click();
  await expect(page).toHaveURL(new RegExp(`#/tasks/${task.id}$`));
});
