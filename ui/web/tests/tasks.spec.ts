import { expect, expectAccessible, test } from './harness';
import { enter, HOSTILE_MARKDOWN, HOSTILE_TITLE } from './harness/records';

test('a task is added, found, edited and finished by keyboard alone', async ({ page, laptop }) => {
  await laptop.open(page, '/tasks');
  await expect(page.getByRole('heading', { name: 'No tasks yet' })).toBeVisible();
  await expectAccessible(page);
  const { keyboard } = page;
  const pane = page.getByRole('region', { name: 'Task', exact: true });

  await keyboard.press('c');
  await expect(page.getByRole('dialog').getByLabel('Title')).toBeFocused();
  await expectAccessible(page);
  await keyboard.type('Renew the certificate\n');
  await expect(pane.getByLabel('Title')).toHaveValue('Renew the certificate');
  await keyboard.press('Escape');
  await expect(pane).toBeHidden();

  await laptop.run('task', 'add', 'Water the plants');
  await keyboard.press('/');
  await keyboard.type('certif\n');
  const hits = page.getByRole('grid', { name: 'Search results' }).getByRole('row');
  await expect(hits).toHaveText(['Renew the certificate']);
  await keyboard.press('j');
  await keyboard.press('Enter');
  await expect(pane.getByLabel('Title')).toBeVisible();
  await keyboard.press('e');
  await expect(pane.getByLabel('Description in Markdown')).toBeFocused();
  await keyboard.type('It ends in **March**.');
  await keyboard.press('Control+Enter');
  await expect(pane.locator('strong')).toHaveText('March');
  await keyboard.press('d');
  await expect(pane.getByRole('button', { name: 'Reopen' })).toBeVisible();
  expect(await laptop.json('task', 'list', '--status', 'done')).toMatchObject([
    { title: 'Renew the certificate' },
  ]);
});

test('a refused new task keeps what was typed', async ({ page, laptop }) => {
  await laptop.open(page, '/tasks/new');
  const dialog = page.getByRole('dialog', { name: 'New task' });
  await dialog.getByLabel('Title').fill('File the return');
  await dialog.getByLabel('Labels').fill('tax, home');
  await enter(dialog, 'Due', '03/04');
  await expect(dialog.getByRole('alert')).toContainText('ambiguous');
  await enter(dialog, 'Due', '2040-04-03');
  await expect(dialog).toBeHidden();
  expect(await laptop.json('task', 'list')).toMatchObject([
    { title: 'File the return', due: '2040-04-03', labels: ['home', 'tax'] },
  ]);
});

test('filters narrow the list', async ({ page, laptop }) => {
  await laptop.run('project', 'add', 'garden');
  await laptop.run('task', 'add', 'Dig', '--ref', 'G-1', '--project', 'garden', '-p', 'high');
  await laptop.run('task', 'add', 'Sow', '--blocked-by', 'G-1', '-l', 'spring');
  await laptop.run('task', 'add', 'Weed', '--owner', 'codex');
  await laptop.run('task', 'done', (await laptop.json('task', 'add', 'Plan')).id);
  await laptop.open(page, '/tasks');
  const rows = page.getByRole('row');
  const clear = () => page.getByRole('button', { name: 'Clear', exact: true }).click();

  await expect(rows).toHaveText([/Dig/, /Weed/, /Sow/]);
  await page.getByRole('radio', { name: 'Ready' }).check();
  await expect(rows).toHaveText([/Dig/, /Weed/]);
  await page.getByRole('radio', { name: 'All' }).check();
  await expect(rows).toHaveCount(4);

  await page.getByRole('button', { name: 'Filter' }).click();
  await expectAccessible(page);
  for (const [filter, value, title] of [
    ['Status', 'Done', /Plan/],
    ['Priority', 'High', /Dig/],
    ['Project', 'garden', /Dig/],
  ] as const) {
    await page.getByRole('combobox', { name: filter }).selectOption(value);
    await expect(rows).toHaveText([title]);
    await clear();
    await expect(rows).toHaveCount(4);
  }
  await page.getByRole('textbox', { name: 'Label' }).fill('SPRING');
  await expect(rows).toHaveText([/Sow/]);
  await page.getByRole('textbox', { name: 'Owner' }).fill('codex');
  await expect(page.getByText('No task passes these filters')).toBeVisible();
  await page.getByRole('textbox', { name: 'Label' }).clear();
  await expect(rows).toHaveText([/Weed/]);
});

test('hostile words stay text', async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', HOSTILE_TITLE, '--body', HOSTILE_MARKDOWN);
  await laptop.run('task', 'attach', id, 'javascript:alert(1)');
  await laptop.run('task', 'step', id, '<b>a step</b>');
  await laptop.open(page, `/tasks/${id}`);
  const main = page.getByRole('main');

  await expect(main.getByRole('row')).toContainText(HOSTILE_TITLE);
  await expect(main).toContainText('<script>document.title = "ran"</script>');
  await expect(main).toContainText('invoice\ufffdfdp.exe');
  await expect(main).toContainText('javascript:alert(1)');
  await page.getByRole('radio', { name: 'Board' }).check();
  await expect(main.getByRole('grid', { name: 'Todo' })).toContainText(HOSTILE_TITLE);
  await expect(main.locator('script, img, b, a:not([href^="#/"])')).toHaveCount(0);
});
