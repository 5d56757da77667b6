import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Job, Task } from '../src/api/generated/replies';
import { expect, expectAccessible, type Machine, test, typeShownCommand } from './harness';

const statusOf = async (machine: Machine, id: string) =>
  (await machine.json<Job>('job', 'show', id)).status;

test('a proposal from another machine shows its spec, and runs once the command is typed', async ({
  page,
  laptop,
  server,
}) => {
  await laptop.open(page);
  await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
  await expectAccessible(page);

  const { id } = await server.json(
    'job',
    'propose',
    '--node',
    'server',
    '--no-sandbox',
    '--',
    'echo',
    'hello',
  );
  await expect(page.getByRole('link', { name: 'Waiting 1' })).toBeVisible();
  await page.getByRole('row', { name: /echo hello/ }).click();
  const spec = page.getByRole('region', { name: /Proposed job/ });
  await expect(spec).toContainText(id);
  await expect(spec.getByRole('strong')).toContainText('WAIVED');
  await expectAccessible(page);

  await spec.getByRole('button', { name: 'Approve' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('job approve');
  await expect(page.locator('input')).toHaveCount(0);
  await expectAccessible(page);
  expect(await statusOf(laptop, id)).toBe('proposed');

  await (await typeShownCommand(dialog, laptop)).output();
  await expect(dialog).toBeHidden();
  await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
  await expect.poll(() => statusOf(server, id)).toBe('done');
});

test('declining takes no signature, and leaves the other proposals', async ({ page, laptop }) => {
  const propose = (word: string) =>
    laptop.json('job', 'propose', '--node', 'laptop', '--', 'echo', word);
  const [kept, declined] = [await propose('kept'), await propose('unwanted')];
  await laptop.open(page);
  await page.getByRole('row', { name: /unwanted/ }).click();
  await page.getByRole('button', { name: 'Decline' }).click();

  await expect(page.getByRole('row')).toHaveText([/kept/]);
  expect(await statusOf(laptop, declined.id)).toBe('declined');
  expect(await statusOf(laptop, kept.id)).toBe('proposed');
});

test('a request is allowed once, denied with a reason, and allowed for the job', async ({
  page,
  laptop,
  server,
}) => {
  let visits = 0;
  const site = createServer((_request, response) => response.end(`visit ${++visits}`)).unref();
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const visit = `curl -s --noproxy '' http://127.0.0.1:${(site.address() as AddressInfo).port}/;`;
  const { id } = await laptop.json(
    'job',
    'propose',
    '--node',
    server.name,
    '--approve',
    '--',
    'sh',
    '-c',
    visit.repeat(4),
  );
  await laptop.open(page);
  const request = page.getByRole('region', { name: /Request by job/ });
  const dialog = page.getByRole('dialog');

  async function answer(button: string) {
    await page.getByRole('row', { name: /asks for permission/ }).click();
    await expect(request).toContainText('Asked because');
    await request.getByRole('button', { name: button }).click();
  }

  await answer('Allow once');
  await (await typeShownCommand(dialog, laptop)).output();
  await expect(request).toBeHidden();

  await answer('Deny');
  await expectAccessible(page);
  await dialog.getByLabel('Reason').fill('use the mirror');
  await page.keyboard.press('Enter');
  await expect(request).toBeHidden();

  await answer('Allow for the job');
  await (await typeShownCommand(dialog, laptop)).output();
  await expect.poll(() => statusOf(laptop, id)).toBe('done');
  expect(await laptop.run('job', 'logs', id)).toContain('use the mirror');
  expect(visits).toBe(3);
  site.close();
});

test('edits made apart are a conflict, and the value that is kept reaches both', async ({
  page,
  laptop,
  server,
}) => {
  const { id } = await laptop.json('task', 'add', 'Rotate the keys');
  await laptop.run('sync');
  await server.run('sync');
  await server.run('sync', 'pause');
  await laptop.run('task', 'edit', id, '--title', 'Rotate the keys on Monday');
  await server.run('task', 'edit', id, '--title', 'Rotate the keys on Friday');
  await laptop.open(page);
  await server.run('sync', 'resume');

  await page.getByRole('row', { name: /Conflict in title/ }).click();
  const values = page.getByRole('region', { name: 'Conflict' }).getByRole('listitem');
  await expect(values).toHaveCount(2);
  await expectAccessible(page);
  const unshown = values.filter({ hasNotText: 'Shown until you choose' });
  const title = await unshown.locator('bdi').innerText();
  await unshown.getByRole('button', { name: 'Keep this' }).click();

  await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
  await expect.poll(async () => (await server.json<Task>('task', 'show', id)).title).toBe(title);
});

test('what is grave stays in view, and the first attempt is named exactly', async ({
  page,
  laptop,
}) => {
  const terms = ['--node', 'laptop', '--no-sandbox'];
  const { id } = await laptop.json('job', 'propose', ...terms, '--', 'echo', 'word '.repeat(2000));
  await page.setViewportSize({ width: 400, height: 400 });
  await laptop.open(page, `/waiting/${id}`);
  const spec = page.getByRole('region', { name: /Proposed job/ });
  await expect(spec.getByRole('strong')).toBeInViewport({ ratio: 1 });
  await spec.getByRole('definition').last().scrollIntoViewIfNeeded();
  await expect(spec.getByRole('strong')).toBeInViewport({ ratio: 1 });

  await spec.getByRole('button', { name: 'Approve' }).click();
  const command = page.getByRole('dialog').locator('code');
  await expect(command).toHaveText(/^AGENTS_HOME=\S+ agents job approve \S+-1$/);
});
