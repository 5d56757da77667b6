import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Job } from '../src/api/generated/replies';
import { expect, expectAccessible, type Machine, test, typeShownCommand } from './harness';
import { agent, defineAgent, makeRepository } from './harness/jobs';
import { setHidden } from './harness/visibility';

const pane = (page: Page) => page.getByRole('region', { name: /^Job / });
const output = (page: Page) => page.getByRole('region', { name: 'Output' });
const press = (page: Page, name: string) =>
  page.getByRole('button', { name, exact: true }).last().click();
const showTab = (page: Page, name: string) => page.getByRole('radio', { name }).check();

/** Runs the command that the page shows for an approval. */
async function sign(page: Page, laptop: Machine) {
  const dialog = page.getByRole('dialog', { name: /^Approve job/ });
  await (await typeShownCommand(dialog, laptop)).output();
  await expect(dialog).toBeHidden();
}

/** Lets a job without a sandbox wait until the test lets it go on. */
function gateIn(machine: Machine, name: string) {
  const file = join(machine.userHome, name);
  return { wait: `until [ -e ${file} ]; do sleep 0.1; done`, open: () => writeFileSync(file, '') };
}

function start(laptop: Machine, node: string, script: string, ...options: string[]) {
  const terms = ['--node', node, '--no-sandbox', '--approve', ...options];
  return laptop.json<Job>('job', 'propose', ...terms, '--', 'sh', '-c', script);
}

test('a job is proposed, signed, watched as it runs, and its diff read', async ({
  page,
  laptop,
  server,
}) => {
  makeRepository(laptop, 'kiln', { 'greeting.txt': 'hello\nworld\n' });
  const gate = gateIn(server, 'gate');
  await laptop.open(page, '/jobs');
  await expect(page.getByRole('heading', { name: 'No jobs yet' })).toBeVisible();
  await page.keyboard.press('c');
  await showTab(page, 'Shell command');
  const script = `echo first; ${gate.wait}; sed -i s/world/moon/ greeting.txt; seq 400 >big; echo last`;
  await page.getByRole('textbox', { name: 'Command' }).fill(script);
  await page.getByLabel('Repository').fill('~/missing');
  await page.getByRole('combobox', { name: 'Machine' }).selectOption('server');
  await page.getByRole('combobox', { name: 'Sandbox' }).selectOption('waived');
  await expect(page.getByText('including your keys')).toBeVisible();
  await expectAccessible(page);
  await press(page, 'Propose');
  await expect(page.getByRole('alert').filter({ hasText: 'missing' })).toBeVisible();
  await press(page, 'Dismiss');
  await page.getByLabel('Repository').fill('~/kiln');
  await press(page, 'Propose');
  await sign(page, laptop);

  await expect(output(page)).toContainText('first\nRunning on server');
  gate.open();
  await expect(output(page)).toHaveText('first\nlast');
  await expect(pane(page)).toContainText('Done');

  await showTab(page, 'Changes');
  await expect(pane(page)).toContainText('2 files+401−1');
  await expect(page.getByRole('group').filter({ hasText: 'greeting.txt' })).toContainText(
    '2-world2+moon',
  );
  const big = page.getByRole('group').filter({ hasText: 'big' });
  await expect(big).not.toContainText('399');
  await big.getByText('big').click();
  await expect(big).toContainText('399');
  await expectAccessible(page);

  await showTab(page, 'Overview');
  await expect(pane(page)).toContainText('with exit code 0');
  const fetch = await pane(page)
    .getByText(/agents job fetch/)
    .innerText();
  expect(fetch).toMatch(/^AGENTS_HOME=\S+ agents /);
  expect(await laptop.run(...fetch.split(' ').slice(2), '--repo', 'kiln')).toContain('agents/');
  await expectAccessible(page);
});

test('a running job moves to the other node, is stopped, and is resumed', async ({
  page,
  laptop,
  server,
}) => {
  const repo = makeRepository(laptop, 'kiln', { visits: '' });
  const script = 'echo once >>visits; echo "visit $(wc -l <visits)"; sleep 600';
  const job = await start(laptop, server.name, script, '--repo', repo);
  await laptop.open(page, `/jobs/${job.id}`);
  await expect(output(page)).toContainText('visit 1');

  await press(page, 'Move');
  await page.getByRole('combobox', { name: 'Machine' }).selectOption('laptop');
  await press(page, 'Move');
  await sign(page, laptop);
  await expect(output(page)).toHaveText('visit 2\nRunning on laptop');

  await press(page, 'Stop');
  await press(page, 'Stop the job');
  await expect(pane(page)).toContainText('Cancelled');

  await press(page, 'Resume');
  await expect(page.getByRole('dialog')).toContainText('last checkpoint');
  await press(page, 'Resume');
  await page
    .getByRole('dialog', { name: /^Approve job/ })
    .getByRole('button', { name: 'Close' })
    .click();
  await expect(pane(page)).toContainText('Attempt 3 on laptop waits for a signature');
  await page.getByRole('link', { name: 'Review' }).click();
  await press(page, 'Approve…');
  await sign(page, laptop);
  await expect(output(page)).toContainText('visit 3');

  await showTab(page, 'Overview');
  await page.getByRole('link', { name: 'attempt 1' }).click();
  await expect(pane(page)).toContainText('This is attempt 1 alone');
  await showTab(page, 'Output');
  await expect(output(page)).toHaveText('visit 1');
});

test('a move to a machine that is off asks first', async ({ page, laptop, server }) => {
  const job = await start(laptop, laptop.name, 'echo begun; sleep 600');
  await server.run('node', 'stop');
  await laptop.open(page, `/jobs/${job.id}`);
  await expect(output(page)).toContainText('begun');
  await press(page, 'Move');
  await page.getByRole('combobox', { name: 'Machine' }).selectOption('server');
  await press(page, 'Move');

  const question = page.getByRole('dialog').filter({ hasText: 'Stop the job all the same?' });
  await expect(question).toContainText('cannot be reached');
  await expectAccessible(page);
  await question.getByRole('button', { name: 'Cancel' }).click();
  await expect(question).toBeHidden();
  const untouched = { status: 'running', pending: null };
  expect(await laptop.json('job', 'show', job.id)).toMatchObject(untouched);

  await press(page, 'Move');
  await press(page, 'Yes, go on');
  await expect(page.getByRole('dialog', { name: /^Approve job/ })).toBeVisible();
  await expect(pane(page)).toContainText('Attempt 2 on server waits for a signature');
});

test('an agent works on a task, asks, answers, and gets a follow-up', async ({
  page,
  laptop,
  server,
}) => {
  defineAgent(server, 'stand-in', [
    agent.says('Looking at the **test** first.'),
    agent.runs('cargo test login', '1 failed: <b>timeout</b>', 'failed'),
    agent.asksToRun('make install'),
    agent.says('It was a `race`.'),
  ]);
  const task = await laptop.json('task', 'add', 'Fix the flaky login test');
  await laptop.open(page, `/jobs/new/${task.id}`);
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue(
    'Fix the flaky login test',
  );
  await page.getByRole('combobox', { name: 'Machine' }).selectOption('server');
  await page.getByRole('combobox', { name: 'Agent' }).selectOption('stand-in');
  await page.getByRole('combobox', { name: 'Permissions' }).selectOption('ask');
  await press(page, 'Propose');
  await sign(page, laptop);

  const transcript = page.getByRole('region', { name: 'Transcript' });
  await expect(transcript.locator('strong')).toHaveText('test');
  await expect(transcript).not.toContainText('timeout');
  await transcript.getByText('cargo test login').click();
  await expect(transcript).toContainText('1 failed: <b>timeout</b>');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Answer…' }).click();
  await press(page, 'Deny…');
  await page.getByLabel('Reason').fill('Not on this machine');
  await press(page, 'Deny');
  await expect(pane(page)).toContainText('Done');
  await showTab(page, 'Overview');
  await expect(page.getByRole('region', { name: 'Answer' }).locator('code')).toHaveText('race');
  await expect(page.getByRole('region', { name: 'Decisions' })).toContainText(
    'Not on this machine',
  );
  await expect(pane(page).getByRole('link', { name: 'Fix the flaky' })).toHaveAttribute(
    'href',
    `#/tasks/${task.id}`,
  );

  await press(page, 'Follow up');
  await page.getByLabel('What to tell the agent').fill('Add a test for the empty case');
  await page.keyboard.press('Control+Enter');
  await sign(page, laptop);
  await showTab(page, 'Transcript');
  await expect(transcript).toContainText('Add a test for the empty case');
});

test('output goes on after a restart without repeating, and follows only at its end', async ({
  page,
  laptop,
  server,
}) => {
  const [second, third] = [gateIn(server, 'second'), gateIn(server, 'third')];
  const script = `seq 120; ${second.wait}; seq 121 240; ${third.wait}; seq 241 360`;
  const upTo = (length: number) => Array.from({ length }, (_, index) => `${index + 1}\n`).join('');
  const shown = async () => (await output(page).locator('pre').allTextContents()).join('');
  const job = await start(laptop, server.name, script);
  await laptop.open(page, `/jobs/${job.id}`);
  await expect.poll(shown).toBe(upTo(120));

  await laptop.kill();
  second.open();
  await laptop.run('node', 'start');
  await expect.poll(shown).toBe(upTo(240));
  await expect(page.getByText('Running on server')).toBeInViewport();

  await output(page).evaluate((log) => log.scrollTo(0, 100));
  await expect(page.getByRole('button', { name: 'Latest' })).toBeVisible();
  third.open();
  await expect.poll(shown).toBe(upTo(360));
  expect(await output(page).evaluate((log) => log.scrollTop)).toBe(100);
  await press(page, 'Latest');
  await expect(output(page).locator('pre').last()).toBeInViewport();
});

test('of a flood of output only the end is kept', async ({ page, laptop }) => {
  const job = await start(
    laptop,
    'laptop',
    'seq 1000000; head -c 3000000 /dev/zero | tr "\\0" x; echo; echo finis',
  );
  await laptop.open(page, `/jobs/${job.id}/output`);
  await expect(output(page)).toContainText('finis');
  await expect(output(page)).toContainText('This is only the end');
  expect(await output(page).evaluate((log) => log.textContent.length)).toBeLessThan(1_200_000);
});

test('hostile output and diffs stay text', async ({ page, laptop }) => {
  const hostile = '<script>alert(1)</script>\u202egnp.exe';
  const noise =
    '\x1b]8;;javascript:alert(1)\x07link\x1b]8;;\x07 \x1b[8;31mred\x1b[0m\x1b[2J\n10%\r100%\r\n';
  const repo = makeRepository(laptop, 'kiln', { payload: `${hostile}\n${noise}` });
  const job = await start(
    laptop,
    'laptop',
    'cat payload; head -1 payload >"<img src=x>"',
    '--repo',
    repo,
  );
  await laptop.open(page, `/jobs/${job.id}/output`);

  const tamed = hostile.replace('\u202e', '\ufffd');
  await expect(output(page)).toHaveText(`${tamed}\nlink red\n100%`);
  const colourOf = (text: string) =>
    output(page)
      .getByText(text)
      .evaluate((span) => getComputedStyle(span).color);
  expect(await colourOf('red')).not.toBe(await colourOf('link'));
  await expect(output(page).locator('script, a')).toHaveCount(0);
  await expectAccessible(page);

  await showTab(page, 'Changes');
  await expect(page.getByRole('group')).toContainText('<img src=x>');
  await expect(page.getByRole('group')).toContainText(tamed);
  await expect(pane(page).locator('script, img')).toHaveCount(0);
});

test('older jobs come on demand, and a proposal can be declined', async ({ page, laptop }) => {
  for (let number = 1; number <= 51; number++) {
    await laptop.run('job', 'propose', '--node', 'laptop', '--', 'echo', `${number}`);
  }
  await laptop.open(page, '/jobs');
  const list = page.getByRole('grid', { name: 'Jobs' });
  await expect(list).toHaveAttribute('aria-rowcount', '50');
  await press(page, 'Show older jobs');
  await expect(list).toHaveAttribute('aria-rowcount', '51');
  await expect(page.getByRole('button', { name: 'Show older jobs' })).toBeHidden();

  await list.press('End');
  await list.press('Enter');
  await expect(page.getByRole('region', { name: 'What you would sign' })).toContainText('echo 1');
  await press(page, 'Decline');
  await expect(
    list.getByRole('row', { selected: true }).getByRole('img', { name: 'Declined' }),
  ).toBeVisible();
});

test('output goes on from the byte that it had reached', async ({ page, laptop }) => {
  const gate = gateIn(laptop, 'gate');
  const job = await start(laptop, laptop.name, `echo größe; ${gate.wait}; echo last`);
  const skips: number[] = [];
  page.on('request', (request) => {
    if (!request.url().endsWith('/errand')) return;
    skips.push((request.postDataJSON() as { errand: { skip: number } }).errand.skip);
  });
  await laptop.open(page, `/jobs/${job.id}`);
  await expect(output(page)).toContainText('größe');
  await setHidden(page, true);
  await showTab(page, 'Overview');
  await setHidden(page, false);
  await showTab(page, 'Output');
  gate.open();
  await expect(output(page)).toHaveText('größe\nlast');
  expect(skips).toEqual([0, Buffer.byteLength('größe\n')]);
});
