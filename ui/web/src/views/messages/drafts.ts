import { type Signal, signal } from '@preact/signals';

export interface Draft {
  body: string;
  /** A member, `all`, or nothing for the composer's usual recipients. */
  to?: string;
}

const drafts = new Map<string, Signal<Draft>>();

addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some((draft) => draft.value.body.trim())) event.preventDefault();
});

/** The composer that is to take the focus, as soon as it is there. */
export const wantedComposer = signal<'team' | 'thread' | undefined>(undefined);

/** What is being written in a team or a thread. It outlasts the view, and the browser stores none. */
export function draftIn(place: string): Signal<Draft> {
  const draft = drafts.get(place) ?? signal<Draft>({ body: '' });
  drafts.set(place, draft);
  return draft;
}
