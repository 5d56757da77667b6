import type { Page } from '@playwright/test';
import { expect, expectAccessible, test, typeShownCommand } from './harness';

const machine = (page: Page, section: string, name: string) =>
  page
    .getByRole('region', { name: section })
    .getByRole('listitem')
    .filter({ has: page.getByText(name, { exact: true }) });

test('presence follows another machine as it stops and starts', async ({
  page,
  laptop,
  server,
}) => {
  await laptop.open(page, '/machines');
  const row = machine(page, 'Your machines', 'server');
  await expect(row).toContainText(/Online.*Load \d+%.*0 of \d+ slots/);
  await expect(machine(page, 'Your machines', 'laptop')).toContainText('Approves');
  await expectAccessible(page);

  await server.run('node', 'stop');
  await expect(row).toContainText(/Offline.*Last seen/);
  await server.run('node', 'start');
  await expect(row).toContainText('Online');
});

test('syncing is paused, resumed and asked for', async ({ page, laptop, server }) => {
  await laptop.open(page, '/machines');
  const state = page.getByRole('status', { name: 'Sync' });
  await page.getByRole('button', { name: 'Pause' }).click();
  await expect(state).toHaveText('Paused');
  await laptop.run('task', 'add', 'Written while paused');
  await expect(state).toHaveText('Paused · 1 unsynced');

  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(state).toHaveText('Synced');
  await expect.poll(() => server.run('task', 'list')).toContain('Written while paused');
  await page.getByRole('button', { name: 'Sync now' }).click();
  await expect(page.getByText(/Level with/)).toBeVisible();
});

test('a machine is paired and revoked by the commands that are shown', async ({
  page,
  world,
  laptop,
}) => {
  await laptop.open(page, '/machines/new');
  const dialog = page.getByRole('dialog');
  const invitation = await typeShownCommand(dialog, laptop);
  await world.machine('desk').enable('--join', await invitation.says(/^\S+(?=\n)/));
  await expect(dialog).toBeHidden();

  await machine(page, 'Your machines', 'desk').getByRole('button', { name: 'Revoke' }).click();
  await (await typeShownCommand(dialog, laptop)).output();
  await expect(dialog).toBeHidden();
  await expect(machine(page, 'Revoked', 'desk')).toContainText('Cut off');
});
