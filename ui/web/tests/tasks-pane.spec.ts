import type { Page } from '@playwright/test';
import { expect, expectAccessible, test } from './harness';
import { enter } from './harness/records';

const paneOf = (page: Page) => page.getByRole('region', { name: 'Task', exact: true });

test('the pane edits every field', async ({ page, laptop }) => {
  await laptop.run('project', 'add', 'kiln');
  const { id } = await laptop.json('task', 'add', 'Draft', '-l', 'old');
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  const choose = (name: string, label: string) =>
    pane.getByRole('combobox', { name }).selectOption({ label });
  const stored = () => laptop.json('task', 'show', id);

  await enter(pane, 'Title', 'Calibrate the probe');
  await choose('Status', 'Waiting');
  await choose('Priority', 'Critical');
  await choose('Project', 'kiln');
  await enter(pane, 'Owner', 'codex');
  await enter(pane, 'Ref', 'KILN-7');
  await pane.getByLabel('Stage').fill('review');
  await enter(pane, 'Due', '2040-03-05 14:00 Europe/Rome');
  await expect(pane.getByLabel('Due')).toHaveValue('5 Mar 2040 14:00 Europe/Rome');
  await enter(pane, 'Due', '6 Mar 2040 14:00 Europe/Rome');
  await enter(pane, 'Remind', '2h');
  await choose('Repeat', 'Weekly');
  await enter(pane, 'Add a label', 'hardware');
  await pane.getByRole('button', { name: 'Remove the label old' }).click();
  for (const step of ['Heat', 'Measure', 'Cool']) await enter(pane, 'Add a step', step);
  await pane.getByRole('checkbox', { name: 'Heat' }).check();
  await pane.getByRole('button', { name: 'Remove Cool' }).click();
  await expect(pane.getByRole('progressbar', { name: '1 of 2' })).toBeVisible();
  await enter(pane, 'Attach a link or a path', 'https://example.com/probe');
  await enter(pane, 'Add to the log', 'It reads high');
  await pane.getByRole('radio', { name: 'Decision' }).check();
  await enter(pane, 'Add to the log', 'Replace it');

  await expect.poll(stored).toMatchObject({
    title: 'Calibrate the probe',
    status: 'waiting',
    priority: 'critical',
    project: 'kiln',
    owner: 'codex',
    ref: 'KILN-7',
    stage: 'review',
    due: '2040-03-06T14:00:00+01:00[Europe/Rome]',
    remind: 120,
    repeat: 'weekly',
    labels: ['hardware'],
    steps: [
      { text: 'Heat', done: true },
      { text: 'Measure', done: false },
    ],
    attachments: [{ target: 'https://example.com/probe' }],
    log: [{ text: 'It reads high' }],
    decisions: [{ text: 'Replace it' }],
  });
  await expectAccessible(page);

  await enter(pane, 'Owner', '');
  await pane.getByRole('button', { name: 'Remove https://example.com/probe' }).click();
  await expect.poll(stored).toMatchObject({ owner: null, attachments: [] });
  await expect(pane.getByRole('link', { name: 'Run as a job' })).toHaveAttribute(
    'href',
    `#/jobs/new/${id}`,
  );

  await pane.getByRole('button', { name: 'Show the history' }).click();
  await pane.getByRole('link', { name: /^Added/ }).click();
  await expect(pane.getByRole('heading', { name: 'Draft' })).toBeVisible();
  await pane.getByRole('link', { name: 'Back to the latest' }).click();
  await pane.getByRole('button', { name: 'Mark as done' }).click();
  await expect(page.getByText(/The next one is due: 13 Mar 2040/)).toBeVisible();
});

test('an ambiguous date is refused, and stays to be corrected', async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', 'Pay the bill', '--due', '2040-01-02');
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  await enter(pane, 'Due', '03/04');
  await expect(pane.getByRole('alert')).toContainText('ambiguous');
  await expect(pane.getByLabel('Due')).toHaveValue('03/04');
  await page.keyboard.press('Escape');
  await expect(pane.getByLabel('Due')).toHaveValue('2 Jan 2040');
  await enter(pane, 'Due', 'tomorrow');
  await expect(page.getByRole('row')).toContainText('Tomorrow');
});

test('relations are picked by search, and ending a blocker says so', async ({ page, laptop }) => {
  const blocker = await laptop.json('task', 'add', 'Fix the login test');
  await laptop.run('task', 'add', 'Spring milestone');
  await laptop.run('knowledge', 'add', 'Release checklist');
  const { id } = await laptop.json('task', 'add', 'Ship it');
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  const picker = page.getByRole('dialog');
  const related = pane.getByRole('region', { name: 'Related tasks' }).getByRole('listitem');
  async function pick(button: string, words: string) {
    await pane.getByRole('button', { name: button, exact: true }).click();
    await picker.getByRole('combobox').fill(words);
    await expect(picker.getByRole('option')).toHaveText([new RegExp(words)]);
    await picker.getByRole('option').click();
  }

  await pick('Blocked by', 'login');
  await pick('Parent', 'milestone');
  await pick('Link a note', 'checklist');
  await expect(related).toHaveText([/Blocked by.*login/, /Parent.*milestone/]);
  await expect(pane.getByRole('link', { name: 'Release checklist' })).toBeVisible();

  await pick('Blocks', 'login');
  await expect(picker.getByRole('alert')).toContainText(/loop|cycle/);
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await pane.getByRole('button', { name: 'Remove Spring milestone' }).click();
  await pane.getByRole('button', { name: 'Remove Release checklist' }).click();
  await expect
    .poll(() => laptop.json('task', 'show', id))
    .toMatchObject({ blocked_by: [blocker.id], parent: null, links: [] });

  await pane.getByRole('link', { name: 'Fix the login test' }).click();
  await expect(related).toHaveText([/Blocks.*Ship it/]);
  await pane.getByRole('button', { name: 'Mark as done' }).click();
  await expect(page.getByText('That unblocks “Ship it”.')).toBeVisible();
});

test("an agent's claim is released, and the task claimed anew", async ({ page, laptop }) => {
  const { id } = await laptop.json('task', 'add', 'Review the patch');
  await laptop.run('task', 'claim', id, '--as', 'codex');
  await laptop.open(page, `/tasks/${id}`);
  const pane = paneOf(page);
  await expect(pane).toContainText('codex on laptop');
  await pane.getByRole('button', { name: 'Release' }).click();
  await enter(pane, 'Claim for an hour as', 'reviewer');
  await expect(pane).toContainText('reviewer on laptop');
  await expect(pane.getByLabel('Status')).toHaveValue('doing');
});
