// Times each view in the consoles whose links are given, in turns. `benches/speed` fills them and reports.

import { type Browser, chromium } from '@playwright/test';
import { launchOptions } from '../tests/harness/chromium.ts';

declare global {
  var painted: Promise<number>;
}

const LOADS = 15;
const FRAMES = 240;
const RECORD = 'Find out why build';
/** `shows` is a text that is there only once the daemon's data is. */
const VIEWS = [
  { view: 'Waiting', path: 'waiting', shows: RECORD },
  { view: 'Tasks, list', path: 'tasks', shows: RECORD, layout: 'list', scrolls: true },
  { view: 'Tasks, board', path: 'tasks', shows: RECORD, layout: 'board', scrolls: true },
  { view: 'Knowledge', path: 'knowledge', shows: RECORD, scrolls: true },
  { view: 'Messages', path: 'messages/kiln', shows: RECORD, scrolls: true },
  { view: 'Jobs', path: 'jobs', shows: RECORD },
  { view: 'Machines', path: 'machines', shows: 'This machine' },
  { view: 'Activity', path: 'activity', shows: RECORD, scrolls: true },
  { view: 'Health', path: 'health', shows: 'laptop-' },
];

/** In the page: notes when the frame with `shows` in it has been drawn. */
function awaitPaint({ shows, layout }: { shows: string; layout?: string }) {
  if (layout) localStorage.setItem('tasks.layout', layout);
  window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('main')?.textContent.includes(shows)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { childList: true, subtree: true, characterData: true });
  });
}

/** In the page: scrolls the first list by 60 pixels a frame, and turns round at its ends. */
async function scroll(count: number) {
  const list = document.querySelector('main [role=grid]')!;
  const frames = [];
  let [step, last] = [list.scrollTop > 0 ? -60 : 60, await new Promise(requestAnimationFrame)];
  while (frames.length < count) {
    const before = list.scrollTop;
    list.scrollTop += step;
    if (list.scrollTop === before) step = -step;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}

async function enter(browser: Browser, link: string) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  const page = await context.newPage();
  await page.goto(link);
  const root = page.url().split('#')[0];
  await page.close();
  return { context, root };
}

const browser = await chromium.launch(launchOptions);
const consoles = await Promise.all(process.argv.slice(2).map((link) => enter(browser, link)));
for (const { view, path, scrolls, ...marks } of VIEWS) {
  const paints = consoles.map((): number[] => []);
  const frames: number[][] | undefined = scrolls ? [] : undefined;
  for (let load = 1; load <= LOADS; load++) {
    for (const [at, { context, root }] of consoles.entries()) {
      const page = await context.newPage();
      await page.addInitScript(awaitPaint, marks);
      await page.goto(`${root}#/${path}`, { waitUntil: 'commit' });
      await page.getByRole('main').getByText(marks.shows).first().waitFor({ state: 'attached' });
      paints[at]!.push(await page.evaluate(() => window.painted));
      if (load === LOADS) frames?.push(await page.evaluate(scroll, FRAMES));
      await page.close();
    }
  }
  console.log(JSON.stringify({ view, paints, frames }));
}
await browser.close();
