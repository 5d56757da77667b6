// Chunks keep their names across versions, so a page that outlives an upgrade would mix two of them.

import { signal } from '@preact/signals';
import type { Pulse } from './generated/replies';

let own: string | undefined;

/** Whether the daemon now serves another version of the page. */
export const isOutdated = signal(false);

export function noteBundle({ bundle }: Pulse): void {
  own ??= bundle;
  isOutdated.value = bundle !== own;
}
