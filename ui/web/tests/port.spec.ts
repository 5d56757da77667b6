import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from './harness';
import { setHidden } from './harness/visibility';

for (const isHidden of [false, true]) {
  test(`what takes the port of a ${isHidden ? 'hidden' : 'shown'} tab gets no path or cookie`, async ({
    page,
    laptop,
  }) => {
    await laptop.open(page);
    await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
    const { port, pathname } = new URL(page.url());
    if (isHidden) await setHidden(page, true);
    await laptop.run('node', 'stop');
    if (!isHidden) await expect(page.getByText('agents node start')).toBeVisible();

    const heard: string[] = [];
    const standIn = createServer((request, response) => {
      heard.push([request.url, ...request.rawHeaders].join(' '));
      response.end('0'.repeat(64));
    }).unref();
    await once(standIn.listen(Number(port), '127.0.0.1'), 'listening');
    await page.evaluate(() => (location.hash = '/tasks'));
    if (isHidden) await setHidden(page, false);
    await expect(page.getByRole('heading', { name: 'This browser is signed out' })).toBeVisible();
    const sofar = heard.length;
    await expect.poll(() => heard.length).toBeGreaterThan(sofar);
    standIn.close().closeAllConnections();

    for (const request of heard) {
      expect(request).toMatch(/^\/proof\/[0-9a-f]{32} /);
      expect(request).not.toContain(pathname.replaceAll('/', ''));
      expect(request).not.toMatch(/cookie/i);
    }
    expect(new Set(heard).size).toBe(heard.length);
    await laptop.run('node', 'start');
    await expect(page.getByRole('heading', { name: 'Tasks', exact: true })).toBeVisible();
  });
}

test('a closed console names the command that opens it, for this node', async ({
  page,
  laptop,
}) => {
  await laptop.open(page);
  await expect(page.getByRole('status', { name: 'Sync' })).toHaveText('Synced');
  await laptop.run('console', '--close');
  await expect(page.getByText(/^AGENTS_HOME=\S+ agents console$/)).toBeVisible();
});

test('a path that is gone means signed out', async ({ page, laptop }) => {
  await laptop.open(page);
  await page.route('**/api/*', (route) => route.fulfill({ status: 404 }));
  await laptop.run('task', 'add', 'Ends the pulse');
  await expect(page.getByRole('heading', { name: 'This browser is signed out' })).toBeVisible();
});
