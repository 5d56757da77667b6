import { expect, test } from './harness';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const REVERSAL = '\u202e';

test('markup and direction overrides in a title or a prompt stay text', async ({
  page,
  laptop,
}) => {
  const hostile = `${MARKUP} invoice${REVERSAL}fdp.sh`;
  await laptop.run('task', 'add', MARKUP);
  await laptop.run('job', 'propose', '--node', 'laptop', '--', 'echo', hostile);
  await laptop.open(page);

  async function expectOnlyText(part: ReturnType<typeof page.locator>) {
    await expect(part).toContainText(MARKUP);
    await expect(part).not.toContainText(REVERSAL);
    await expect(part.locator('img, b')).toHaveCount(0);
  }

  await expectOnlyText(page.getByRole('row'));
  await page.getByRole('row').click();
  await expectOnlyText(page.getByRole('region', { name: /Proposed job/ }));

  await page.getByRole('link', { name: 'Activity' }).click();
  await expectOnlyText(page.getByRole('grid', { name: 'Activity' }));

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('onerror');
  await expectOnlyText(page.getByRole('listbox'));
});
