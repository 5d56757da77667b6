import { expect, expectAccessible, type Machine, test } from './harness';
import { setHidden } from './harness/visibility';

const ENDINGS = {
  stopped: (machine: Machine) => machine.run('node', 'stop'),
  killed: (machine: Machine) => machine.kill(),
};

for (const [how, end] of Object.entries(ENDINGS)) {
  test(`the page keeps its rows and recovers after the daemon is ${how}`, async ({
    page,
    laptop,
    server,
  }) => {
    await laptop.run('task', 'add', 'Written before');
    await laptop.open(page, '/activity');
    const before = page.getByRole('row', { name: /Written before/ });
    await expect(before).toBeVisible();
    let loads = 0;
    page.on('load', () => loads++);

    await end(laptop);
    const banner = page.getByText('agents node start');
    await expect(banner).toBeVisible();
    await expect(before).toBeVisible();
    await server.run('task', 'add', 'Written meanwhile');

    await laptop.run('node', 'start');
    await expect(page.getByRole('row', { name: /Written meanwhile/ })).toBeVisible();
    await expect(banner).toBeHidden();
    expect(loads).toBe(0);
  });
}

test('a view that was first opened while the daemon was down comes up with it', async ({
  page,
  laptop,
}) => {
  await laptop.open(page);
  await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
  await laptop.run('node', 'stop');
  await page.getByRole('link', { name: 'Health' }).click();
  await expect(page.getByText('agents node start')).toBeVisible();
  await laptop.run('node', 'start');
  await expect(page.getByRole('region', { name: 'This machine' })).toBeVisible();
});

test('a browser that loses its cookie shows nothing but how to sign in', async ({
  page,
  context,
  laptop,
}) => {
  await laptop.open(page, '/activity');
  await expect(page.getByRole('row').first()).toBeVisible();
  await context.clearCookies();
  await laptop.run('task', 'add', 'Not for this browser');

  await expect(page.getByRole('heading', { name: 'This browser is signed out' })).toBeVisible();
  await expect(page.getByText('agents console')).toBeVisible();
  await expect(page.getByRole('row')).toHaveCount(0);
  await expectAccessible(page);
});

test('a hidden tab gives up its connection, and catches up when it is shown', async ({
  page,
  laptop,
}) => {
  const open = new Set<unknown>();
  page.on('request', (request) => request.url().endsWith('console.pulse') && open.add(request));
  page.on('requestfinished', (request) => open.delete(request));
  page.on('requestfailed', (request) => open.delete(request));
  await laptop.open(page, '/activity');
  await expect(page.getByRole('status', { name: 'Sync' })).toHaveText('Synced');
  await expect.poll(() => open.size).toBe(1);

  await setHidden(page, true);
  await expect.poll(() => open.size, { timeout: 10_000 }).toBe(0);
  await laptop.run('task', 'add', 'Written unwatched');
  await setHidden(page, false);
  await expect(page.getByRole('row', { name: /Written unwatched/ })).toBeVisible();
});
