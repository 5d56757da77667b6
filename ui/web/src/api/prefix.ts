import { signal } from '@preact/signals';

/** What must stand before `agents` for it to act on this node. */
export const prefix = signal('');

/** An `agents` command as it is typed for this node. */
export function here(command: string): string {
  return prefix.value + command;
}
