// How the tasks are shown. It outlasts a visit to another view, and the layout also a reload.

import { effect, signal } from '@preact/signals';
import type { Priority, TaskFilter, TaskStatus } from '../../api/generated/requests';

const LAYOUT_KEY = 'tasks.layout';

export type Layout = 'list' | 'board';
export type Scope = 'open' | 'ready' | 'all';

export interface Narrowing {
  status?: TaskStatus;
  priority?: Priority;
  project?: string;
  label?: string;
  owner?: string;
}

export const layout = signal<Layout>(
  localStorage.getItem(LAYOUT_KEY) === 'board' ? 'board' : 'list',
);
export const scope = signal<Scope>('open');
export const narrowing = signal<Narrowing>({});
export const query = signal('');

effect(() => localStorage.setItem(LAYOUT_KEY, layout.value));

export function filterOf(scope: Scope, { label, owner, ...rest }: Narrowing): TaskFilter {
  return {
    ...rest,
    ready: scope === 'ready',
    all: scope === 'all',
    owner: owner?.trim() || undefined,
    labels: label?.trim() ? [label.trim()] : [],
  };
}
