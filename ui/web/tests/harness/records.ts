import type { Locator } from '@playwright/test';
import type { Machine } from './machine';

/** Markdown that would run or load something if any of it became markup. */
export const HOSTILE_MARKDOWN = [
  '<script>document.title = "ran"</script>',
  '<img src=x onerror="document.title = \'ran\'">',
  '[press here](javascript:document.title="ran")',
  '![a pixel](pixel.png)',
  'invoice\u202efdp.exe',
].join('\n\n');

export const HOSTILE_TITLE = '<img src=x onerror=alert(1)> **plain**';

/** Types a line into a field and presses Enter. */
export async function enter(within: Locator, label: string, text: string): Promise<void> {
  const field = within.getByRole('textbox', { name: label, exact: true });
  await field.fill(text);
  await field.press('Enter');
}

/** Returns once each machine has what the others wrote. */
export async function syncAll(...machines: Machine[]): Promise<void> {
  for (const machine of [...machines, ...machines]) await machine.run('sync');
}
