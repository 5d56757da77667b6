import { expect, expectAccessible, test, typeShownCommand } from './harness';

const LOOPBACK = '[network]\nlisten = "127.0.0.1:0"';

test('a first machine is created by the command that is shown', async ({ page, world, relay }) => {
  const fresh = world.machine('fresh');
  fresh.configure(LOOPBACK);
  await fresh.open(page);
  await page.getByLabel('Name').fill('studio');
  await page.getByLabel('Relay ticket').fill(await relay.invite());
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Create' }).click();

  await (await typeShownCommand(page.getByRole('main'), fresh)).output();
  await expect(page.getByRole('complementary')).toContainText('studio');
  await expect(page.getByRole('status', { name: 'Sync' })).toHaveText('Synced');
});

test('a machine joins in the browser, showing the code that the inviter shows', async ({
  page,
  world,
  laptop,
}) => {
  await laptop.run('task', 'add', 'Written before the join');
  const fresh = world.machine('fresh');
  fresh.configure(LOOPBACK);
  await fresh.open(page);
  await page.getByRole('radio', { name: 'Join my others' }).check();
  await page.getByLabel('Name').fill('desk');

  await page.getByLabel('Ticket').fill('not a ticket');
  await page.getByRole('button', { name: 'Join' }).click();
  await expect(page.getByRole('alert')).toContainText('agents node invite');
  await expectAccessible(page);

  // An inviter with a passphrase file admits at once. Its daemon is held still, so that the code stays.
  const { pid } = await laptop.json<{ pid: number }>('node', 'status');
  const invitation = laptop.spawn('node', 'invite');
  await page.getByLabel('Ticket').fill(await invitation.says(/^\S+(?=\n)/));
  process.kill(pid, 'SIGSTOP');
  let code;
  try {
    await page.getByRole('button', { name: 'Join' }).click();
    code = await page.getByText(/^\w{4}(-\w{4}){3}$/).innerText();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await invitation.output();
  expect(invitation.stderr).toContain(code);

  await page.getByRole('link', { name: 'Activity' }).click();
  await expect(page.getByRole('complementary')).toContainText('desk');
  await expect(page.getByRole('row', { name: /Written before the join/ })).toBeVisible();
});
