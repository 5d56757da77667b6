import type { Pulse } from '../src/api/generated/replies';
import { expect, test } from './harness';

test('a view whose code does not come says so, and a reload brings it', async ({
  page,
  laptop,
}) => {
  await page.route('**/HealthView.js', (route) => route.abort(), { times: 1 });
  await laptop.open(page, '/health');
  await expect(page.getByText('This view could not be shown')).toBeVisible();
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(page.getByRole('region', { name: 'This machine' })).toBeVisible();
});

test('a view that throws leaves the others working', async ({ page, laptop }) => {
  await page.route('**/api/job.waiting', (route) => route.fulfill({ json: { Ok: [{}] } }));
  await laptop.open(page);
  await expect(page.getByText('This view could not be shown')).toBeVisible();
  await page.getByRole('link', { name: 'Health' }).click();
  await expect(page.getByRole('region', { name: 'This machine' })).toBeVisible();
});

test('after an upgrade nothing is imported, and the reload keeps drafts', async ({
  page,
  laptop,
}) => {
  const { id } = await laptop.json('task', 'add', 'Calibrate');
  await laptop.open(page, `/tasks/${id}`);
  const step = page.getByRole('textbox', { name: 'Add a step' });
  await step.fill('Half a thought');
  const pulse = await page.evaluate(async () => {
    const headers = { 'Content-Type': 'application/json' };
    const reply = await fetch('api/console.pulse', { method: 'POST', headers, body: '{}' });
    return ((await reply.json()) as { Ok: Pulse }).Ok;
  });
  await page.route('**/api/console.pulse', (route) =>
    route.fulfill({ json: { Ok: { ...pulse, bundle: 'newer' } } }),
  );
  const scripts: string[] = [];
  page.on('request', (request) => request.url().endsWith('.js') && scripts.push(request.url()));

  await page.getByRole('link', { name: 'Health' }).click();
  await expect(page.getByText('Reload to open this view')).toBeVisible();
  expect(scripts).toEqual([]);
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(page.getByRole('region', { name: 'This machine' })).toBeVisible();
  await page.goBack();
  await expect(step).toHaveValue('Half a thought');
});
