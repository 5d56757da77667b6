import { expect, expectAccessible, test } from './harness';

test('a proposal is reached, read and answered without a pointer', async ({ page, laptop }) => {
  for (const word of ['first', 'second', 'third'])
    await laptop.run('job', 'propose', '--node', 'laptop', '--', 'echo', word);
  await laptop.open(page, '/health');
  await expect(page.getByRole('heading', { name: 'Health' })).toBeVisible();

  await page.keyboard.type('gw');
  await expect(page.getByRole('row')).toHaveCount(3);
  for (const key of ['j', 'j', 'ArrowDown', 'k', 'Enter']) await page.keyboard.press(key);
  const spec = page.getByRole('region', { name: /Proposed job/ });
  await expect(spec).toContainText('echo second');

  await page.keyboard.press('a');
  await expect(page.getByRole('dialog')).toContainText('job approve');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(page.getByRole('grid')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(spec).toBeHidden();

  // The second key of a sequence is not also the view's own shortcut.
  await page.keyboard.press('Enter');
  await expect(spec).toContainText('echo second');
  await page.keyboard.type('ga');
  await expect(page.getByRole('row', { name: /founded the space/ })).toBeVisible();
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('the sheet lists the shortcuts, and a theme that is chosen is kept', async ({
  page,
  laptop,
}) => {
  await laptop.open(page);
  await page.keyboard.press('Shift+?');
  await expect(page.getByRole('dialog')).toContainText('Go to Machines');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('dark');
  await page.keyboard.press('Enter');
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('at the width of a phone a detail fills the screen', async ({ page, laptop }) => {
  await laptop.run('job', 'propose', '--node', 'laptop', '--', 'echo', 'x'.repeat(300));
  await page.setViewportSize({ width: 390, height: 800 });
  await laptop.open(page);
  await page.getByRole('row').click();
  await expect(page.getByRole('button', { name: 'Approve' })).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole('grid')).toBeHidden();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Back' }).click();
  await expect(page.getByRole('row')).toBeVisible();
});
