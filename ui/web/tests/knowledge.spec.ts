import type { Page } from '@playwright/test';
import { expect, expectAccessible, test, typeShownCommand } from './harness';
import { enter, HOSTILE_MARKDOWN, HOSTILE_TITLE, syncAll } from './harness/records';

const paneOf = (page: Page) => page.getByRole('region', { name: 'Note', exact: true });

test('a note is added by keyboard, and every field is edited', async ({ page, laptop }) => {
  await laptop.run('project', 'add', 'kiln');
  await laptop.open(page, '/knowledge');
  await expect(page.getByRole('heading', { name: 'No notes yet' })).toBeVisible();
  await page.keyboard.press('c');
  await expect(page.getByRole('dialog').getByLabel('Title')).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.type('The relay can stick');
  await page.keyboard.press('Tab');
  await page.keyboard.type('Above `1200` degrees.');
  await page.keyboard.press('Control+Enter');

  const pane = paneOf(page);
  const choose = (name: string, label: string) =>
    pane.getByRole('combobox', { name }).selectOption({ label });
  await expect(pane.getByRole('region', { name: 'Text' }).locator('code')).toHaveText('1200');
  await expect(pane.getByLabel('Authority')).toHaveValue('user');
  await choose('Project', 'kiln');
  await choose('Recall', 'Always');
  await choose('Authority', 'Inferred');
  await choose('Type', 'Review');
  await choose('Severity', 'High');
  await expect(pane).toContainText('Finding H1');
  await choose('State', 'Fixed');
  await enter(pane, 'Reason', 'A new driver');
  await enter(pane, 'Source', 'codex');
  await enter(pane, 'Add a tag', 'hardware');
  await enter(pane, 'Add a path', 'src/relay/**');
  await choose('Scope', 'Everywhere');
  await expect
    .poll(() => laptop.json('knowledge', 'show', 'The relay can stick'))
    .toMatchObject({
      project: 'kiln',
      scope: 'global',
      recall: 'always',
      authority: 'inferred',
      severity: 'high',
      state: 'fixed',
      reason: 'A new driver',
      source: 'codex',
      tags: ['hardware'],
      paths: ['src/relay/**'],
    });
  await expectAccessible(page);
});

test('filters narrow the list, and search marks what matches', async ({ page, laptop }) => {
  const body = 'Café 数据库 🔥 needs a thermocouple, naïvely placed.';
  await laptop.run('knowledge', 'add', 'Wiring', '--body', body, '--tag', 'hardware');
  await laptop.run('knowledge', 'add', 'Use Celsius', '--type', 'convention');
  await laptop.open(page, '/knowledge');
  const rows = page.getByRole('row');
  await expect(rows).toHaveText([/Use Celsius/, /Wiring/]);

  await page.keyboard.press('f');
  await page.getByRole('combobox', { name: 'Type' }).selectOption('Convention');
  await expect(rows).toHaveText([/Use Celsius/]);
  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('textbox', { name: 'Tag' }).fill('hardware');
  await expect(rows).toHaveText([/Wiring/]);

  await page.getByRole('searchbox').fill('cafe thermocouple');
  await expect(rows.locator('mark')).toHaveText(['Café', 'thermocouple']);
  await expect(rows).toContainText(body);
  await expectAccessible(page);
  await page.getByRole('searchbox').fill('cels');
  await expect(rows).toHaveText([/Use Celsius/]);
  await page.getByRole('searchbox').fill('porcelain');
  await expect(page.getByText('No note has these words')).toBeVisible();
});

test('links lead both ways, and a dead one says so', async ({ page, laptop }) => {
  await laptop.run('knowledge', 'add', 'Probe drift');
  const body = 'See [[probe drift|the drift]] and [[Glaze recipes]].';
  const { id } = await laptop.json('knowledge', 'add', 'Firing', '--body', body);
  await laptop.run('task', 'add', 'Order a probe', '--body', '[[Probe drift]]');
  await laptop.open(page, `/knowledge/${id}`);
  const pane = paneOf(page);

  await expect(pane.getByRole('region', { name: 'Links to' }).getByRole('listitem')).toHaveText([
    'Probe drift',
    /Glaze recipes.*No note has this name/,
  ]);
  await expect(pane.getByRole('link', { name: 'Glaze recipes' })).toHaveCount(0);
  await pane.getByRole('link', { name: 'the drift' }).click();
  await expect(pane.getByLabel('Title')).toHaveValue('Probe drift');
  const backlinks = pane.getByRole('region', { name: 'Linked from' }).getByRole('link');
  await expect(backlinks).toHaveText(['Firing', 'Order a probe']);
  await backlinks.last().click();
  await expect(page).toHaveURL(/#\/tasks\//);
});

test('a note is confirmed, edited, looked back on, deprecated and restored', async ({
  page,
  laptop,
}) => {
  const { id } = await laptop.json('knowledge', 'add', 'Units', '--body', 'Use Fahrenheit.');
  await laptop.open(page, `/knowledge/${id}`);
  const pane = paneOf(page);
  const dialog = page.getByRole('dialog');

  await pane.getByRole('button', { name: 'Confirm' }).click();
  await (await typeShownCommand(dialog, laptop)).output();
  await expect(dialog).toBeHidden();
  await expect(pane).toContainText('Confirmed with your signature');

  await pane.getByRole('button', { name: 'Edit the text' }).click();
  await pane.getByLabel('Text in Markdown').fill('Use Celsius.');
  await pane.getByRole('button', { name: 'Save' }).click();
  await expect(pane.getByRole('button', { name: 'Confirm' })).toBeVisible();

  await pane.getByRole('button', { name: 'Show the history' }).click();
  await pane.getByRole('link', { name: /^Added/ }).click();
  await expect(pane).toContainText('Use Fahrenheit.');
  await expect(pane.getByRole('textbox')).toHaveCount(0);
  await expectAccessible(page);
  await pane.getByRole('link', { name: 'Back to the latest' }).click();

  await pane.getByRole('button', { name: 'Deprecate' }).click();
  await enter(dialog, 'Why it no longer holds', 'The kiln is sold');
  await expect(pane.getByRole('status')).toContainText(/deprecated.*The kiln is sold/);
  await expect(page.getByRole('row')).toHaveCount(0);
  await pane.getByRole('button', { name: 'Restore' }).click();
  await expect(page.getByRole('row')).toHaveText([/Units/]);
});

test('an offline edit shows as unsynced, and then merges', async ({ page, laptop, server }) => {
  const body = 'One.\n\nTwo.\n\nThree.';
  await laptop.open(page, '/knowledge');
  const { id } = await server.json('knowledge', 'add', 'Counting', '--body', body);
  await page.getByRole('row', { name: 'Counting' }).click();
  await syncAll(laptop, server);
  await laptop.run('sync', 'pause');
  const pane = paneOf(page);
  const unsynced = page.getByRole('main').getByRole('img', { name: 'Unsynced' });

  await pane.getByRole('button', { name: 'Edit the text' }).click();
  await pane.getByLabel('Text in Markdown').fill(`Zero.\n\n${body}`);
  await page.keyboard.press('Control+Enter');
  await expect(unsynced).toHaveCount(2);
  await server.run('knowledge', 'amend', id, '--append', 'Four.');
  await laptop.run('sync', 'resume');
  await expect(pane).toContainText(/Zero\.\s*One\.\s*Two\.\s*Three\.\s*Four\./);
  await expect(unsynced).toHaveCount(0);
});

test('hostile words stay text', async ({ page, laptop }) => {
  const { id } = await laptop.json('knowledge', 'add', HOSTILE_TITLE, '--body', HOSTILE_MARKDOWN);
  await laptop.open(page, `/knowledge/${id}`);
  const main = page.getByRole('main');
  const markup = main.locator('script, img, a:not([href^="#/"])');

  await expect(main.getByRole('row')).toContainText(HOSTILE_TITLE);
  await expect(paneOf(page)).toContainText('<script>document.title = "ran"</script>');
  await expect(paneOf(page)).toContainText('invoice\ufffdfdp.exe');
  await expect(markup).toHaveCount(0);
  await page.getByRole('searchbox').fill('invoice');
  await expect(main.locator('mark')).toHaveText('invoice');
  expect(await main.textContent()).not.toContain('\u202e');
  await expect(markup).toHaveCount(0);
});
