import type { Priority, TaskStatus } from '../../api/generated/replies';

export const STATUSES: readonly TaskStatus[] = ['todo', 'doing', 'waiting', 'done', 'dropped'];
/** The most urgent first. */
export const PRIORITIES: readonly Priority[] = ['critical', 'high', 'normal', 'low'];
export const REPEATS = ['none', 'daily', 'weekdays', 'weekly', 'monthly'] as const;

export function isOpen(status: TaskStatus): boolean {
  return status !== 'done' && status !== 'dropped';
}
