// What has been typed and not saved. It lives outside the components, so that no live update, failed
// save or visit to another record loses it, and only in memory, so that the browser stores no text.

import { signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { toastFailure } from '../kit/toast';

export interface Draft {
  text: string;
  /** What the edit began from. */
  base?: { text: string; revision: string };
  isSaving?: boolean;
  /** Why it was not saved. */
  error?: Error;
}

/** The id of the record that the fields below belong to. */
export const DraftOwner = createContext('');

const drafts = signal<Record<string, Draft | undefined>>({});

addEventListener('beforeunload', (event) => {
  const holdsWork = (draft?: Draft) => draft && draft.text !== draft.base?.text;
  if (Object.values(drafts.value).some(holdsWork)) event.preventDefault();
});

export function useDraft(name: string) {
  const key = `${useContext(DraftOwner)} ${name}`;
  const current = () => drafts.peek()[key];
  const set = (draft?: Draft) => void (drafts.value = { ...drafts.peek(), [key]: draft });

  /** Resolves to whether the draft is saved and gone. Typing that went on meanwhile stays. */
  async function submit(save: (draft: Draft) => Promise<unknown>, field: Element | null) {
    const sent = current();
    if (!sent || sent.isSaving) return false;
    set({ ...sent, isSaving: true, error: undefined });
    try {
      await save(sent);
      const now = current();
      set(now && now.text !== sent.text ? { ...now, isSaving: false } : undefined);
      return !current();
    } catch (error) {
      set({ ...(current() ?? sent), isSaving: false, error: error as Error });
      if (!field?.isConnected) toastFailure(error);
      return false;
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
