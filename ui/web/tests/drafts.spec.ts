import type { Job } from '../src/api/generated/replies';
import { expect, test } from './harness';
import { agent, defineAgent } from './harness/jobs';
import { enter } from './harness/records';

for (const last of ['one two', 'Before']) {
  test(`"${last}", entered while a save is on its way, is saved too`, async ({ page, laptop }) => {
    const { id } = await laptop.json('task', 'add', 'Before');
    await laptop.open(page, `/tasks/${id}`);
    const gate = Promise.withResolvers<void>();
    const saved: string[] = [];
    await page.route('**/api/task.edit', async (route) => {
      await gate.promise;
      saved.push((route.request().postDataJSON() as { title: string }).title);
      await route.continue();
    });
    const pane = page.getByRole('region', { name: 'Task', exact: true });
    await enter(pane, 'Title', 'one');
    await enter(pane, 'Title', last);
    gate.resolve();
    await expect.poll(() => saved).toEqual(['one', last]);
    await expect.poll(() => laptop.json('task', 'show', id)).toMatchObject({ title: last });
    await expect(pane.getByLabel('Title')).toHaveValue(last);
  });
}

for (const [view, label] of [
  ['tasks', 'Description'],
  ['knowledge', 'Text'],
  ['jobs', 'Prompt'],
]) {
  test(`the dialog of ${view} keeps its text until that is discarded`, async ({ page, laptop }) => {
    page.on('dialog', (question) => void question.accept());
    await laptop.open(page, `/${view}`);
    const reopen = () => page.evaluate((hash) => (location.hash = hash), `/${view}/new`);
    const field = page.getByRole('dialog').getByRole('textbox', { name: label });
    await reopen();
    await field.fill('A long thought');
    for (const leave of [() => page.goBack(), () => page.keyboard.press('Escape')]) {
      await leave();
      await expect(field).toBeHidden();
      await reopen();
      await expect(field).toHaveValue('A long thought');
    }
    await page.reload();
    await expect(field).toHaveValue('A long thought');
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);

    await page.getByRole('button', { name: 'Discard' }).click();
    await expect(field).toBeHidden();
    await reopen();
    await expect(field).toHaveValue('');
  });
}

test('a follow-up outlasts Escape', async ({ page, world }) => {
  const laptop = world.machine('laptop');
  defineAgent(laptop, 'scripted', [agent.says('Done')]);
  await laptop.enable();
  const terms = ['--node', 'laptop', '--no-sandbox', '--approve', '--provider', 'scripted'];
  const job = await laptop.json<Job>('job', 'propose', ...terms, 'Begin');
  await laptop.open(page, `/jobs/${job.id}`);
  const followUp = page.getByRole('button', { name: 'Follow up' });
  const field = page.getByRole('textbox', { name: 'What to tell the agent' });
  await followUp.click();
  await field.fill('Go on');
  await page.keyboard.press('Escape');
  await expect(field).toBeHidden();
  await followUp.click();
  await expect(field).toHaveValue('Go on');
});
