import { type Signal, signal } from '@preact/signals';
import { keep } from '../../kit/keep';

export interface Draft {
  body: string;
  /** A member, `all`, or nothing for the composer's usual recipients. */
  to?: string;
}

const drafts = new Map<string, Signal<Draft>>();

const inherited = keep<Draft>('messages', () => {
  const written = [...drafts].filter(([, draft]) => draft.value.body.trim());
  return Object.fromEntries(written.map(([place, draft]) => [place, draft.value]));
});
for (const [place, draft] of Object.entries(inherited)) drafts.set(place, signal(draft));

/** The composer that is to take the focus, as soon as it is there. */
export const wantedComposer = signal<'team' | 'thread' | undefined>(undefined);

/** What is being written in a team or a thread. It outlasts the view. */
export function draftIn(place: string): Signal<Draft> {
  const draft = drafts.get(place) ?? signal<Draft>({ body: '' });
  drafts.set(place, draft);
  return draft;
}
