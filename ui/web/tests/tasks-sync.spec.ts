import type { Page } from '@playwright/test';
import { expect, expectAccessible, test } from './harness';
import { enter, syncAll } from './harness/records';

const BODY = 'The start.\n\nThe middle.\n\nThe end.';

const paneOf = (page: Page) => page.getByRole('region', { name: 'Task', exact: true });

async function rewrite(page: Page, body: string) {
  await page.getByRole('button', { name: 'Edit the description' }).click();
  await page.getByLabel('Description in Markdown').fill(body);
}

const save = (page: Page) => page.getByRole('button', { name: 'Save' }).click();

test('edits from elsewhere appear, and spare what is being typed', async ({
  page,
  laptop,
  server,
}) => {
  await laptop.open(page, '/tasks');
  const { id } = await server.json('task', 'add', 'From the server', '--body', BODY);
  await page.getByRole('row', { name: 'From the server' }).click();
  const pane = paneOf(page);
  const mine = BODY.replace('start', 'new start');

  await rewrite(page, mine);
  await pane.getByLabel('Owner').fill('half a na');
  const theirs = BODY.replace('end', 'new end');
  await server.run('task', 'edit', id, '--title', 'Renamed', '--owner', 'codex', '--body', theirs);
  await expect(pane.getByLabel('Title')).toHaveValue('Renamed');
  await expect(pane.getByLabel('Owner')).toHaveValue('half a na');
  await page.keyboard.press('Escape');
  await expect(pane.getByLabel('Owner')).toHaveValue('codex');

  await pane.getByRole('button', { name: 'Close' }).click();
  await page.getByRole('row', { name: 'Renamed' }).click();
  await expect(pane.getByLabel('Description in Markdown')).toHaveValue(mine);
  await save(page);
  await expect
    .poll(() => server.json('task', 'show', id))
    .toMatchObject({ body: 'The new start.\n\nThe middle.\n\nThe new end.' });
});

test('a save that fails keeps the text, and offers a way on', async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', 'Contested', '--body', BODY);
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  const mine = BODY.replace('middle', 'centre');
  await rewrite(page, mine);

  await laptop.run('node', 'stop');
  await save(page);
  await expect(pane.getByRole('alert')).toContainText('does not answer');
  await laptop.run('node', 'start');
  await laptop.run('task', 'edit', id, '--body', BODY.replace('middle', 'core'));
  await expect(pane.getByRole('figure')).toContainText('The core.');

  await Promise.all([page.waitForResponse('**/api/task.edit'), save(page)]);
  await expect(pane.getByRole('alert')).toContainText('changed');
  await expect(pane.getByLabel('Description in Markdown')).toHaveValue(mine);
  await pane.getByRole('button', { name: 'Replace this with my text' }).click();
  await expect.poll(() => laptop.json('task', 'show', id)).toMatchObject({ body: mine });
});

test('offline edits show as unsynced, and then merge', async ({ page, laptop, server }) => {
  const { id } = await laptop.json('task', 'add', 'Shared', '--body', BODY);
  await syncAll(laptop, server);
  await laptop.run('sync', 'pause');
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  const unsynced = page.getByRole('main').getByRole('img', { name: 'Unsynced' });
  await expect(pane.getByLabel('Title')).toBeVisible();
  await expect(unsynced).toHaveCount(0);

  await enter(pane, 'Stage', 'review');
  await rewrite(page, BODY.replace('start', 'new start'));
  await save(page);
  await expect(pane).toContainText('The new start.');
  await expect(unsynced).toHaveCount(2);
  const theirs = BODY.replace('end', 'new end');
  await server.run('task', 'edit', id, '--stage', 'testing', '--body', theirs);

  await laptop.run('sync', 'resume');
  await expect(pane).toContainText(/The new start\.\s*The middle\.\s*The new end\./);
  await expect(unsynced).toHaveCount(0);

  const conflict = pane.getByRole('region', { name: 'Conflict' });
  await expect(conflict).toContainText('stage');
  await expectAccessible(page);
  await conflict.getByRole('listitem').filter({ hasText: 'testing' }).getByRole('button').click();
  await expect(conflict).toBeHidden();
  await expect
    .poll(() => server.json('task', 'show', id))
    .toMatchObject({ stage: 'testing', conflicts: [] });
});
