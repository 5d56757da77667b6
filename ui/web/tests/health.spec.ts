import { expect, expectAccessible, test } from './harness';

test('trouble shows at once, and a check that fails comes with its fix', async ({
  page,
  relay,
  laptop,
}) => {
  const { digest } = await laptop.json<{ digest: string }>('node', 'status');
  await laptop.open(page, '/health');
  await expect(page.getByRole('region', { name: 'This machine' })).toContainText(digest);
  await expect(page.getByText('The daemon reports no trouble')).toBeVisible();

  await relay.stop();
  await expect(page.getByText(/The relay at .* is not connected/)).toBeVisible();
  await page.getByRole('button', { name: 'Run the checks' }).click();
  const checks = page.getByRole('region', { name: 'Checks' }).getByRole('listitem');
  const ofRelay = checks.filter({ hasText: /^Sync/ });
  await expect(ofRelay.getByRole('img', { name: 'Failed' })).toBeVisible();
  await expect(ofRelay).toContainText('Fix:');
  await expect(checks.last().getByRole('img', { name: 'Passed' })).toBeVisible();
  await expectAccessible(page);
});
