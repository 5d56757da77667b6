import type { Page } from '@playwright/test';
import type { Message } from '../src/api/generated/replies';
import { expect, expectAccessible, type Machine, test } from './harness';
import { inflateWindow } from './harness/inflate';

const timeline = (page: Page) => page.getByRole('grid', { name: 'Timeline' });
const composer = (page: Page) => page.getByRole('textbox', { name: 'Message', exact: true });

/** The team kiln, with the person `owner` on the laptop and the agent `reviewer` on `other`. */
async function makeTeam(laptop: Machine, other = laptop) {
  await laptop.run('team', 'join', 'kiln', 'owner');
  await laptop.run('sync');
  await other.run('sync');
  await other.run('team', 'join', 'kiln', 'reviewer', '--agent', 'codex');
  return (body: string, ...options: string[]) =>
    other.json<Message>('msg', 'send', '--as', 'reviewer', '--to', 'owner', ...options, '--', body);
}

async function statusOf(machine: Machine, { id }: Message) {
  return (await machine.json<Message>('msg', 'show', id)).status;
}

test('a message from another node appears, is read, and is answered in its thread', async ({
  page,
  laptop,
  server,
}) => {
  const review = await makeTeam(laptop, server);
  const task = await server.json('task', 'add', 'Fix the flaky login test');
  await laptop.open(page, '/messages');
  await expect(page.getByRole('heading', { name: 'No messages yet' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Members' })).toContainText(
    'away · codex on server',
  );

  const question = await review('Is the fix **sound**?', '--link', task.id);
  const row = timeline(page).getByRole('article');
  await expect(row).toContainText('on server to owner');
  await expect(row.getByRole('link', { name: 'Fix the flaky' })).toHaveAttribute(
    'href',
    `#/tasks/${task.id}`,
  );
  await expect.poll(() => statusOf(server, question)).toBe('read');

  await page.keyboard.press('k');
  await page.keyboard.press('Enter');
  const thread = page.getByRole('region', { name: 'Thread', exact: true });
  await expect(thread.getByLabel('Recipient')).toHaveValue('reviewer');
  await page.keyboard.press('r');
  await page.keyboard.type('It is.');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('Merge it.');
  await page.keyboard.press('Enter');
  await expect(thread).toContainText('Delivered to reviewer');
  await expect(thread.getByRole('textbox')).toHaveValue('');
  expect(await server.json('msg', 'inbox', '--as', 'reviewer')).toMatchObject([
    { from: 'owner', body: 'It is.\nMerge it.', reply_to: question.id },
  ]);
  await expect(thread).toContainText('Read by reviewer');
  await expectAccessible(page);

  await page.evaluate((id) => (location.hash = `/messages/${id}`), question.id);
  await expect(page).toHaveURL(new RegExp(`#/messages/kiln/${question.id}$`));
});

test('a person makes a team, and cannot join one as its agent', async ({ page, laptop }) => {
  await laptop.open(page, '/messages');
  await expect(page.getByRole('heading', { name: 'No teams yet' })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Make a team' }).click();
  await page.getByLabel('Team', { exact: true }).fill('kiln');
  await page.getByLabel('Your name').fill('owner');
  await page.keyboard.press('Enter');
  await expect(composer(page)).toBeFocused();

  await laptop.run('team', 'join', 'docs', 'writer', '--agent', 'codex');
  await page.getByRole('link', { name: 'docs' }).click();
  await page.getByRole('button', { name: 'Join this team' }).click();
  await page.getByLabel('Your name').fill('Writer');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is an agent in this team');
  await page.getByLabel('Your name').fill('owner');
  await page.keyboard.press('Enter');
  await composer(page).fill('Start with the README');
  await page.keyboard.press('Enter');
  await expect(timeline(page)).toContainText('owneron laptop to everyone');

  await page.evaluate(() => (location.hash = '/messages/new'));
  await expect(page).toHaveURL(/#\/messages\/(kiln|docs)$/);
  await expect(composer(page)).toBeFocused();
});

test('a draft outlasts news, leaving and a failed send, and is unsynced until a relay has it', async ({
  page,
  laptop,
  relay,
}) => {
  const review = await makeTeam(laptop);
  await laptop.open(page, '/messages/kiln');
  await composer(page).fill('Half a thought');
  await page.getByLabel('Recipient').selectOption('reviewer');
  await review('Meanwhile');
  await expect(timeline(page)).toContainText('Meanwhile');

  await page.getByRole('link', { name: 'Health' }).click();
  await expect(timeline(page)).toBeHidden();
  const asked = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await page.goBack();

  await relay.stop();
  await laptop.kill();
  await composer(page).press('Enter');
  await expect(page.getByRole('alert')).toContainText('The daemon does not answer');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(composer(page)).toHaveValue('Half a thought');

  await laptop.run('node', 'start');
  await composer(page).press('Enter');
  const sent = timeline(page).getByRole('article').filter({ hasText: 'Half a thought' });
  await expect(sent).toContainText('to reviewer');
  await expect(sent.getByRole('img', { name: 'Unsynced' })).toBeVisible();
  await relay.start();
  await expect(sent.getByRole('img', { name: 'Unsynced' })).toBeHidden();
});

test('a long timeline stays where it is read, and only what was seen is marked', async ({
  page,
  laptop,
}) => {
  const review = await makeTeam(laptop);
  const sent: Message[] = [];
  for (let number = 0; number < 130; number++) {
    sent.push(await review(`Finding ${number}.${'\nA further line'.repeat(number % 3)}`));
  }
  const [oldest, middle, newest] = [sent[0]!, sent[60]!, sent[129]!];
  const finding = (number: number) => timeline(page).getByText(`Finding ${number}.`);

  await laptop.open(page, '/messages/kiln');
  await expect(finding(129)).toBeInViewport();
  await expect.poll(() => statusOf(laptop, newest)).toBe('read');
  await review('Finding 130.');
  await expect(finding(130)).toBeInViewport();
  expect(await timeline(page).getByRole('article').count()).toBeLessThan(40);

  await timeline(page).press('Home');
  await expect.poll(() => statusOf(laptop, oldest)).toBe('read');
  await timeline(page).evaluate((list) => list.scrollBy(0, 300));
  await expect.poll(() => statusOf(laptop, sent[9]!)).toBe('read');
  const before = await finding(6).boundingBox();
  const unseen = await review('Finding 131.');
  await expect(timeline(page)).toHaveAttribute('aria-rowcount', '132');
  expect(await finding(6).boundingBox()).toEqual(before);
  for (const message of [middle, unseen]) expect(await statusOf(laptop, message)).not.toBe('read');

  await page.getByRole('button', { name: 'Latest' }).click();
  await expect(finding(131)).toBeInViewport();
  const team = page.getByRole('navigation', { name: 'Teams' }).getByRole('link');
  await expect(team).toHaveText(/^kiln\d+ unread$/);
  await page.getByRole('button', { name: 'Mark all read' }).click();
  await expect.poll(() => statusOf(laptop, middle)).toBe('read');
  await expect(team).toHaveText('kiln');
});

test('a hostile body stays text, and a long one can be read to its end', async ({
  page,
  laptop,
}) => {
  const review = await makeTeam(laptop);
  await review(`${'word '.repeat(1000)}the very end`);
  await review(
    '<script>alert(1)</script>\n\n<img src=x onerror=alert(1)> [go](javascript:alert(1)) \u202egnp.exe \x1b[2J',
  );
  await laptop.open(page, '/messages/kiln');

  await expect(timeline(page)).toContainText('<script>alert(1)</script>');
  await expect(timeline(page)).toContainText(
    '<img src=x onerror=alert(1)> go \ufffdgnp.exe \ufffd[2J',
  );
  await expect(timeline(page).locator('script, img, a')).toHaveCount(0);
  await expect(timeline(page)).not.toContainText('the very end');
  await page.getByRole('button', { name: 'Show the whole message' }).click();
  await expect(timeline(page)).toContainText('the very end');
});

test('a timeline too tall for the browser keeps its end', async ({ page, laptop }) => {
  const review = await makeTeam(laptop);
  await review('One of many');
  await laptop.run('msg', 'inbox', '--as', 'owner');
  await inflateWindow(page, 'message.window', 1_000_000, 'body');
  await laptop.open(page, '/messages/kiln');
  await expect(page.getByText('Row 0', { exact: true })).toBeInViewport();
  await expect(page.getByText('holds the last 266,666 of 1,000,000')).toBeInViewport();
  await timeline(page).press('Home');
  await expect(page.getByText('Row 266665')).toBeInViewport();
});
