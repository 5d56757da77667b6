// What has been typed and not saved. It lives outside the components, so that no live update, failed
// save or visit to another record loses it.

import { type Signal, signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { keep } from '../kit/keep';
import { toastFailure } from '../kit/toast';

export interface Draft {
  text: string;
  /** What the edit began from. */
  base?: { text: string; revision: string };
  /** The latest save that is on its way. */
  saving?: { text: string };
  /** Why it was not saved. */
  error?: Error;
}

/** The id of the record that the fields below belong to. */
export const DraftOwner = createContext('');

const drafts: Signal<Record<string, Draft | undefined>> = signal(keep('records', () => unsaved()));

function unsaved() {
  const work: Record<string, Draft> = {};
  for (const [key, draft] of Object.entries(drafts.peek())) {
    if (draft && draft.text !== draft.base?.text)
      work[key] = { text: draft.text, base: draft.base };
  }
  return work;
}

export function useDraft(name: string) {
  const key = `${useContext(DraftOwner)} ${name}`;
  const current = () => drafts.peek()[key];
  const set = (draft?: Draft) => void (drafts.value = { ...drafts.peek(), [key]: draft });

  /** Typing that goes on meanwhile stays, and can be submitted at once: `write` keeps the order. */
  async function submit(save: (draft: Draft) => Promise<unknown>, field: Element | null) {
    const sent = current();
    if (!sent || sent.saving?.text === sent.text) return;
    const saving = { text: sent.text };
    set({ ...sent, saving, error: undefined });
    try {
      await save(sent);
      const now = current();
      if (now?.saving !== saving) return;
      set(now.text === sent.text ? undefined : { ...now, saving: undefined });
    } catch (error) {
      const now = current() ?? { ...sent, saving };
      if (now.saving && now.saving !== saving) return;
      set({ ...now, saving: undefined, error: error as Error });
      if (!field?.isConnected) toastFailure(error);
    }
  }

  return {
    draft: drafts.value[key],
    current,
    set,
    type: (text: string) => set({ ...current(), text, error: undefined }),
    discard: () => set(undefined),
    submit,
  };
}
