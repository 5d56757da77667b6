import type { Page } from '@playwright/test';
import { expect, expectAccessible, type Machine, test } from './harness';

const column = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const cards = (page: Page, name: string) => column(page, name).getByRole('row');

async function openBoard(page: Page, machine: Machine) {
  await machine.open(page, '/tasks');
  await page.getByRole('radio', { name: 'Board' }).check();
}

async function drag(page: Page, title: string, to: string) {
  await page.getByRole('row', { name: title }).hover();
  await page.mouse.down();
  const box = await column(page, to).boundingBox();
  if (!box) throw new Error(`no column is called ${to}`);
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 12 });
  await page.mouse.up();
}

test('a dragged card changes its status on every machine', async ({ page, laptop, server }) => {
  const { id } = await laptop.json('task', 'add', 'Rotate the keys');
  await laptop.run('task', 'add', 'Sweep the logs');
  await openBoard(page, laptop);
  await expect(column(page, 'Todo').locator('header')).toHaveText('Todo2');
  await expectAccessible(page);

  await drag(page, 'Rotate the keys', 'Doing');
  await expect(cards(page, 'Doing')).toHaveText(['Rotate the keys']);
  await expect(column(page, 'Todo').locator('header')).toHaveText('Todo1');
  await expect.poll(() => server.json('task', 'show', id)).toMatchObject({ status: 'doing' });

  await server.run('task', 'done', id);
  await expect(cards(page, 'Done')).toHaveText(['Rotate the keys']);
});

test('a card moves before the answer, and goes back on a refusal', async ({ page, laptop }) => {
  // A dropped task cannot come back while another has its ref.
  await laptop.run('task', 'add', 'The first try', '--ref', 'OPS-1');
  await laptop.run('task', 'drop', 'OPS-1');
  await laptop.run('task', 'add', 'The second try', '--ref', 'OPS-1');
  await openBoard(page, laptop);
  let letThrough = () => {};
  const held = new Promise<void>((resolve) => (letThrough = resolve));
  await page.route('**/api/task.edit', (route) => held.then(() => route.continue()));

  await drag(page, 'The first try', 'Waiting');
  await expect(cards(page, 'Waiting')).toHaveText([/The first try/]);
  await expect(cards(page, 'Dropped')).toHaveCount(0);
  letThrough();
  await expect(page.getByRole('alert')).toContainText('OPS-1');
  await expect(cards(page, 'Dropped')).toHaveText([/The first try/]);
  await expect(cards(page, 'Waiting')).toHaveCount(0);
});

test('the keyboard carries a card across columns', async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', 'Carried');
  await laptop.run('task', 'add', 'Left behind');
  await laptop.run('task', 'add', 'Urgent', '-p', 'high', '--status', 'doing');
  await laptop.open(page, '/tasks');
  await expect(page.getByRole('row')).toHaveCount(3);
  await page.keyboard.press('b');
  await expect(cards(page, 'Todo')).toHaveText(['Left behind', 'Carried']);
  await expect(cards(page, 'Doing')).toHaveCount(1);

  for (const key of ['j', 'j', 'Shift+ArrowRight', 'Shift+L']) await page.keyboard.press(key);
  await expect(cards(page, 'Waiting')).toHaveText(['Carried']);
  await expect(cards(page, 'Doing')).toHaveText(['Urgent']);
  await expect.poll(() => laptop.json('task', 'show', id)).toMatchObject({ status: 'waiting' });

  await page.keyboard.press('h');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Title')).toHaveValue('Urgent');
});

test('a long column renders only what is in view', async ({ page, laptop }) => {
  const count = 130;
  for (let number = 1; number <= count; number++) await laptop.run('task', 'add', `Task ${number}`);
  await openBoard(page, laptop);
  await expect(column(page, 'Todo').locator('header')).toHaveText(`Todo${count}`);
  await expect(cards(page, 'Todo').first()).toHaveText(`Task ${count}`);
  expect(await cards(page, 'Todo').count()).toBeLessThan(30);

  await column(page, 'Todo').getByRole('grid').press('End');
  await expect(cards(page, 'Todo').last()).toHaveText('Task 1');
  await page.keyboard.press('Shift+ArrowRight');
  await expect(cards(page, 'Doing')).toHaveText(['Task 1']);
  await expect(cards(page, 'Todo').last()).toHaveText('Task 2');
});
