import type { Locator } from '@playwright/test';
import type { Machine } from './machine';
import type { Running } from './process';

/** Starts the command that a part of the page shows, as someone would who copied it. */
export async function typeShownCommand(within: Locator, machine: Machine): Promise<Running> {
  const command = await within
    .locator('code', { hasText: /\bagents (job|node|knowledge) / })
    .innerText();
  const words = command.split(' ').map((word) => word.replaceAll("'", ''));
  return machine.spawn(...words.slice(words.indexOf('agents') + 1));
}
