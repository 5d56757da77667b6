// Which notes are shown. It outlasts a visit to another view.

import { signal } from '@preact/signals';
import type { KnowledgeFilter, Scope, Severity, State, Type } from '../../api/generated/requests';

export interface Narrowing {
  project?: string;
  type?: Type;
  scope?: Scope;
  severity?: Severity;
  state?: State;
  tag?: string;
}

export const showsRetired = signal(false);
export const narrowing = signal<Narrowing>({});
export const query = signal('');

export function filterOf(all: boolean, { tag, ...rest }: Narrowing): KnowledgeFilter {
  return { ...rest, all, tags: tag?.trim() ? [tag.trim()] : [] };
}
