import { expect, expectAccessible, test } from './harness';
import { inflateWindow } from './harness/inflate';

test('a change on another machine appears without a reload, and leads to its subject', async ({
  page,
  laptop,
  server,
}) => {
  await laptop.open(page, '/activity');
  await expect(page.getByRole('row', { name: /founded the space/ })).toBeVisible();

  const { id } = await server.json('task', 'add', 'Renew the certificate');
  const newest = page.getByRole('row').first();
  await expect(newest).toContainText(/server.*Renew the certificate.*added/);
  await expectAccessible(page);
  await newest.click();
  await expect(page).toHaveURL(new RegExp(`#/tasks/${id}$`));
});

test('what is written offline is marked until the relay has it', async ({
  page,
  relay,
  laptop,
}) => {
  await laptop.open(page, '/activity');
  const state = page.getByRole('status', { name: 'Sync' });
  await expect(state).toHaveText('Synced');

  await relay.stop();
  await laptop.run('task', 'add', 'Written on the train');
  await expect(state).toHaveText('Offline · 1 unsynced');
  const marked = page.getByRole('row').filter({ has: page.getByRole('img', { name: 'Unsynced' }) });
  await expect(marked).toHaveText([/Written on the train/]);

  await relay.start();
  await expect(state).toHaveText('Synced');
  await expect(marked).toHaveCount(0);
});

test('a long list renders and reads only what is in view', async ({ page, laptop }) => {
  await laptop.open(page, '/health');
  await page.evaluate(async () => {
    const headers = { 'Content-Type': 'application/json' };
    for (let number = 1; number <= 300; number++) {
      const body = JSON.stringify({ title: `Chore ${number}` });
      await fetch('api/task.add', { method: 'POST', headers, body });
    }
  });
  const offsets = new Set<number>();
  page.on('request', (request) => {
    if (request.url().endsWith('log.window'))
      offsets.add((request.postDataJSON() as { offset: number }).offset);
  });

  await page.getByRole('link', { name: 'Activity' }).click();
  await expect(page.getByRole('row').first()).toContainText('Chore 300');
  expect(await page.getByRole('row').count()).toBeLessThan(50);
  await page.keyboard.press('j');
  await page.keyboard.press('End');
  await expect(page.getByRole('row', { name: /founded the space/ })).toBeInViewport();
  expect([...offsets].sort((a, b) => a - b)).toEqual([0, 250, 300]);
});

test('a list too tall for the browser keeps its start, and says so', async ({ page, laptop }) => {
  await inflateWindow(page, 'log.window', 2_000_000, 'title');
  await laptop.open(page, '/activity');
  await expect(page.getByText('holds the first 400,000 of 2,000,000')).toBeInViewport();
  await page.getByRole('grid').press('End');
  await expect(page.getByText('Row 399999')).toBeInViewport();
});
