import type { Task } from '../src/api/generated/replies';
import { expect, test } from './harness';

const SHAPES = {
  emphasis: '*a '.repeat(6000) + 'b* '.repeat(6000),
  quotes: `${'> '.repeat(3000)}x`,
  lists: `${'- '.repeat(3000)}x`,
  brackets: '['.repeat(300) + 'a '.repeat(30_000) + ']'.repeat(300),
  bracket: `[${'a '.repeat(30_000)}`,
  table: `${'|a'.repeat(1000)}\n${'|-'.repeat(1000)}\n${'x\n'.repeat(1000)}`,
  backticks: Array.from({ length: 300 }, (_, index) => '`'.repeat(index + 1)).join('a'),
  link: `www.a${'.'.repeat(60_000)}a`,
  lines: 'a\n'.repeat(1 << 19),
};

test('Markdown that would freeze the page is shown as written', async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', 'Shapes');
  const task = await laptop.json<Task>('task', 'show', id);
  await laptop.open(page, `/tasks/${id}`);
  const pane = page.getByRole('region', { name: 'Task', exact: true });
  async function show(title: string, body: string) {
    const json = { Ok: { ...task, title, body } };
    await page.route('**/api/task.show', (route) => route.fulfill({ json }));
    await page.reload();
    await expect(pane.getByLabel('Title')).toHaveValue(title);
  }

  for (const [name, body] of Object.entries(SHAPES)) {
    await show(name, body);
    await expect(pane).toContainText('shown as written');
    await expect(pane).toContainText(body.slice(0, 40));
  }
  await expect(pane.getByRole('button', { name: 'Show more' })).toBeVisible();

  const section =
    '## Part\n\nSome **bold** text and `code`.\n\n- one\n  - two\n\n|a|b|\n|-|-|\n|1|2|\n\n';
  await show('ordinary', section.repeat(100));
  await expect(pane.getByRole('table')).toHaveCount(100);
});
